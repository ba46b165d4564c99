"""A Gazebo world's sun, shadows and fog, as our properties. Its brightness has another scale."""

import math
from collections.abc import Sequence

from drone_sim.quantity import NOT_NEGATIVE
from drone_sim.vehicle.importers.reading import direction, is_true, left_out_if_wrong
from drone_sim.vehicle.importers.sdf.flat_model import stated_pose
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks


def read_lighting(sdf: Element, included_lights: Sequence[Element], remarks: Remarks
                  ) -> dict[str, float]:
    """What the world does not state is left to our defaults."""
    properties: dict[str, float] = {}
    for world in sdf.children('world[1]'):
        suns = [light for light in (*world.children('light'), *included_lights)
                if light.xml.attrib.get('type') == 'directional'
                and is_true(light.xml.findtext('light_on', 'true'))]
        remarks.warn_of('There is one sun, so these directional lights are left out: {}.',
                        [light.xml.attrib.get('name', '')[:80] for light in suns[1:]])
        for sun in suns[:1]:
            with left_out_if_wrong(sun, remarks, sdf.place):
                properties |= _read_sun(sun, remarks)
        if not is_true(world.xml.findtext('scene/shadows', '').strip() or 'true'):
            properties['sun.shadows'] = 0.0
        for fog in world.children('scene[1]/fog[1]'):
            with left_out_if_wrong(fog, remarks, sdf.place):
                properties |= _read_fog(fog.fields(), remarks)
    return properties


def _read_sun(light: Element, remarks: Remarks) -> dict[str, float]:
    shines = direction(light.fields(), 'direction', (0, 0, -1))
    x, y, z = (-stated_pose(light, remarks).rotation @ shines).tolist()
    return {'sun.azimuth': math.atan2(y, x), 'sun.elevation': math.atan2(z, math.hypot(x, y)),
            'sun.shadows': float(is_true(light.xml.findtext('cast_shadows')))}


def _read_fog(given: Element, remarks: Remarks) -> dict[str, float]:
    """The defaults are SDF's."""
    kind = given.xml.get('type', 'none')
    if kind == 'none':
        return {}
    if kind == 'linear':  # Both have half the contrast at the same distance.
        start, end = (given.number_or(name, usual, NOT_NEGATIVE)
                      for name, usual in (('start', 1.0), ('end', 100.0)))
        density = math.log(2) / max((start + end) / 2, 1e-3)
    elif kind in ('exp', 'exp2'):
        density = given.number_or('density', 1.0, NOT_NEGATIVE)
    else:
        raise given.error(f'type is "{kind[:80]}"; use "none", "linear", "exp" or "exp2".')
    if kind != 'exp':
        remarks.warnings.append(f'Fog is exponential here, so the {kind} <fog> becomes a '
                                f'fog.density of {density:.3g}.')
    return {'fog.density': density}
