"""A plain picture, from the metrics and the parts. It has no mass, and touches nothing."""

import math
import re
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.quantity import Array
from drone_sim.vehicle.importers.jsbsim.aircraft import BODY, Aircraft
from drone_sim.vehicle.importers.writing import (
    Value,
    add,
    add_joint,
    add_material,
    placed,
    update,
)
from drone_sim.vehicle.pose import Pose, rotation_about, rotation_along

_COLORS = {'skin': '0.93 0.93 0.93 1', 'surface': '0.88 0.16 0.12 1', 'dark': '0.3 0.32 0.36 1',
           'cw': '0.96 0.58 0.1 1', 'ccw': '0.13 0.47 0.88 1'}
_FLAP = 0.25  # the share of a chord that moves
_THICKNESS = 0.04  # over the chord
# What a surface is, by its name. Any other is on the wing.
_PLACES = {'tail': re.compile('elev(?!on)|rud+e(v|rv)', re.IGNORECASE),
           'fin': re.compile('rud', re.IGNORECASE)}
_SIDES = {1: re.compile('(?i:left)|L$'), -1: re.compile('(?i:right)|R$')}


@dataclass(frozen=True)
class _Panel:
    """A rectangle that lies flat, or else stands on its root."""

    quarter_chord: Array  # at its root
    span: float  # from the root to a tip
    chord: float
    is_fin: bool = False

    def place(self, along_chord: float, along_span: float) -> Array:
        """By shares of the chord from the leading edge, and of the span to the left or up."""
        outward = np.eye(3)[2 if self.is_fin else 1] * along_span * self.span
        return self.quarter_chord + outward + ((0.25 - along_chord) * self.chord, 0, 0)

    def size(self, of_chord: float, of_span: float) -> list[float]:
        across = [of_span * self.span, _THICKNESS * self.chord]
        return [of_chord * self.chord, *(across[::-1] if self.is_fin else across)]


def add_picture(aircraft: Aircraft) -> None:
    hubs = _draw_propellers(aircraft)
    if aircraft.entries.find('servo') is None:
        _draw_frame(aircraft, hubs)
        return
    # Many files also have a wheel at each wing tip, for want of a skid.
    wheels = [_position(wheel) for wheel in aircraft.entries.findall('wheel')
              if wheel.get('type') != 'skid' and abs(_position(wheel)[1]) < 0.35 * _span(aircraft)]
    width, tail, nose = _draw_aeroplane(aircraft, hubs, wheels)
    radius = 0.3 * width
    # JSBSim's wheel is a point, which is where its tyre touches.
    axles = [wheel + np.array([0, 0, radius]) for wheel in wheels]
    for point in (*hubs, *axles):
        _draw_rod(aircraft.body, np.array([np.clip(point[0], tail, nose), 0, 0]), point,
                  0.06 * width)
    for axle in axles:
        _draw(aircraft.body, 'dark', 'cylinder', axle, rotation_along(np.eye(3)[1]), radius=radius,
              length=0.6 * radius)


def _draw_frame(aircraft: Aircraft, hubs: list[Array]) -> None:
    """A box with arms and legs."""
    feet = [_position(wheel) for wheel in aircraft.entries.findall('wheel')]
    reach = max((float(np.linalg.norm(point)) for point in hubs or feet), default=0.0)
    width = 0.25 * (reach or _span(aircraft))
    _draw(aircraft.body, 'skin', 'box', size=(2 * width, 1.5 * width, 0.7 * width))
    for point in (*hubs, *feet):
        _draw_rod(aircraft.body, np.zeros(3), point, 0.12 * width)


def _draw_propellers(aircraft: Aircraft) -> list[Array]:
    """Return their hubs."""
    hubs = []
    for rotor in aircraft.entries.findall('rotor'):
        name = rotor.attrib['link']
        hubs.append(_position(_named(aircraft, 'joint', f'{name}_joint').find('origin')))
        link, blades = _named(aircraft, 'link', name), int(rotor.get('blades', 2))
        diameter = float(rotor.get('diameter', 0)) or 0.15 * _span(aircraft)
        _draw(link, 'dark', 'cylinder', radius=0.06 * diameter, length=0.1 * diameter)
        for blade in range(blades):
            turn = rotation_about(np.eye(3)[2], math.tau * blade / blades)
            _draw(link, rotor.attrib['spin'], 'box', turn[:, 0] * diameter / 4, turn,
                  size=diameter * np.array([0.5, 0.1, 0.012]))
    return hubs


def _draw_aeroplane(aircraft: Aircraft, hubs: list[Array], wheels: list[Array],
                    ) -> tuple[float, float, float]:
    """Return the body's width, and the x of its two ends. What the metrics lack is usual."""
    metrics = aircraft.metrics
    span = _span(aircraft)
    area = abs(metrics['wingarea']) or span**2 / 6
    wing = _Panel(aircraft.aero_point, span / 2, area / span)
    arm = abs(metrics['htailarm']) or max(0.4 * span, 1.2 * wing.chord)
    tail_chord = math.sqrt((abs(metrics['htailarea']) or 0.18 * area) / 4)
    fin_chord = math.sqrt((abs(metrics['vtailarea']) or 0.08 * area) / 1.4)
    behind = np.array([wing.quarter_chord[0] - arm, 0, 0])
    panels = {'wing': wing, 'tail': _Panel(behind, 2 * tail_chord, tail_chord),
              'fin': _Panel(behind, 1.4 * fin_chord, fin_chord, is_fin=True)}
    names: dict[str, list[str]] = {place: [] for place in panels}
    for servo in aircraft.entries.findall('servo'):
        name = servo.attrib['joint']
        names[next((key for key in _PLACES if _PLACES[key].search(name)), 'wing')].append(name)
    width, tail = 0.16 * arm, behind[0] - 0.5 * tail_chord
    has_rudder = any(_PLACES['fin'].search(name) for name in (*names['tail'], *names['fin']))
    if not has_rudder and not metrics['htailarea']:
        panels, tail = {'wing': wing}, wing.place(1, 0)[0]
        names['wing'] += names['tail']
    for place, panel in panels.items():
        _draw_panel(aircraft, panel, names[place])

    on_nose = [hub[0] - 0.1 * width for hub in hubs if hub[0] > 0 and abs(hub[1]) < width]
    usual_nose = wing.quarter_chord[0] + max(0.45 * arm, 0.5 * wing.chord)
    nose = max(on_nose or [usual_nose, *(wheel[0] + 0.5 * width for wheel in wheels)])
    waist = min(wing.place(1, 0)[0], nose - width)
    for front, back, size in ((nose, waist, width), (waist, tail, 0.45 * width)):
        _draw(aircraft.body, 'skin', 'box', ((front + back) / 2, 0, 0),
              size=(abs(front - back) + 0.01 * width, size, size))
    _draw_rod(aircraft.body, wing.quarter_chord * (1, 0, 0), wing.quarter_chord, 0.2 * width)
    return width, tail, nose


def _draw_panel(aircraft: Aircraft, panel: _Panel, names: list[str]) -> None:
    """Its surfaces share its trailing edge, with the ailerons at the tips."""
    fixed = 1 - _FLAP if names else 1
    _draw(aircraft.body, 'skin', 'box', panel.place(fixed / 2, 0.5 * panel.is_fin),
          size=panel.size(fixed, 1 if panel.is_fin else 2))
    if 'left_aileron' in names and 'right_aileron' not in names:
        add(aircraft.robot, 'link', name='mirrored_aileron_R')
        joint = add_joint(aircraft.robot, 'mirrored_aileron_R', 'continuous', BODY,
                          'mirrored_aileron_R', Pose())
        add(joint, 'mimic', joint='left_aileron', multiplier=-1)
        names = [*names, 'mirrored_aileron_R']
    names = sorted(names, key=lambda name: 'ail' in name.lower())
    for side in (1,) if panel.is_fin else (1, -1):
        here = [name for name in names if panel.is_fin or not _SIDES[-side].search(name)]
        for index, name in enumerate(here):
            middle = panel.place(1 - _FLAP / 2, side * (index + 0.5) / len(here))
            _draw(_named(aircraft, 'link', name), 'surface', 'box', middle - panel.place(fixed, 0),
                  size=panel.size(_FLAP, 0.97 / len(here)))
    for name in names:
        joint = _named(aircraft, 'joint', name)
        update(joint.findall('origin')[0], xyz=panel.place(fixed, 0))
        # JSBSim's angles are positive with the trailing edge down, or to the left.
        add(joint, 'axis', xyz='0 0 -1' if panel.is_fin else '0 -1 0')


def _draw_rod(link: ElementTree.Element, start: Array, end: Array, radius: float) -> None:
    if (length := np.linalg.norm(end - start)) > radius:
        _draw(link, 'dark', 'cylinder', (start + end) / 2, rotation_along(end - start),
              radius=radius, length=length)


def _draw(link: ElementTree.Element, color: str, shape: str, xyz: ArrayLike = (0, 0, 0),
          rotation: Array | None = None, **sizes: Value) -> None:
    visual = add(link, 'visual')
    add(visual, 'origin', **placed(Pose(np.eye(3) if rotation is None else rotation,
                                        np.array(xyz, float))))
    add(add(visual, 'geometry'), shape, **sizes)
    add_material(visual, _COLORS[color].split())


def _span(aircraft: Aircraft) -> float:
    return abs(aircraft.metrics['wingspan']) or 1.0


def _named(aircraft: Aircraft, tag: str, name: str) -> ElementTree.Element:
    return aircraft.robot.findall(f'{tag}[@name="{name}"]')[0]


def _position(element: ElementTree.Element | None) -> Array:
    assert element is not None
    return np.array(element.get('xyz', '0 0 0').split(), float)
