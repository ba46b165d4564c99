"""JSBSim's files, in JSBSim itself and as ours on numpy, where nothing has to be compiled."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from drone_sim.kernel.uncompiled import as_one_tile
from drone_sim.physics.model import Phase
from drone_sim.physics.model_set import STANDARD, models_of
from drone_sim.physics.selection import models_on
from drone_sim.simulation.running.loading import tiles_for
from drone_sim.vehicle.pose import quaternion_from_rpy
from support import need

FOOT, POUND, SLUG_FT2 = 0.3048, 0.45359237, 1.35581795
BODY = """<metrics><wingarea>10</wingarea><wingspan>9</wingspan><chord>1.2</chord>
  <wing_incidence unit="DEG">2</wing_incidence><htailarea>2</htailarea><htailarm>4</htailarm>
  <vtailarea>1</vtailarea><vtailarm>4.5</vtailarm>
  <location name="AERORP"><x>13</x><y>1</y><z>4</z></location>
  <location name="EYEPOINT"><x>-9</x><y>-3</y><z>7</z></location></metrics>
<mass_balance><emptywt>12</emptywt><ixx>1</ixx><iyy>1.5</iyy><izz>2</izz>
  <location name="CG"><x>10</x><y>0.5</y><z>-2</z></location></mass_balance>
<ground_reactions/>"""

LEVEL = {name: np.zeros(1) for name in ('alpha', 'beta', 'phi', 'theta', 'psi', *'pqr')} | {
    'vt': np.array([30.0]), 'height': np.array([500.0])}


def aircraft_file(folder, sections, body=BODY, name='plane'):
    path = folder / 'aircraft' / name / f'{name}.xml'
    path.parent.mkdir(parents=True, exist_ok=True)
    if '<aerodynamics' not in sections:
        sections += '<aerodynamics/>'
    path.write_text(f'<fdm_config name="{name}" version="2.0">{body}{sections}</fdm_config>')
    return path


def keeping(paths):
    """A force that keeps these properties, since we leave out what the flight doesn't need."""
    terms = ''.join(f'<gt><p>{path}</p><v>1e29</v></gt>' for path in paths)
    return (f'<external_reactions><force name="keep" frame="BODY"><function><sum>{terms}<v>0</v>'
            '</sum></function><location><x>0</x></location><direction><x>1</x></direction></force>'
            '</external_reactions>')


def ours(path):
    """Our name for one of JSBSim's properties."""
    return re.sub(r'[-\[]', '_', path.replace('[0]', '').replace(']', '')).replace('/', '.').strip(
        '.')


def shipped():
    return Path(need('jsbsim').get_default_root_dir())


def in_jsbsim(path, dt=1 / 120):
    jsbsim = need('jsbsim')
    jsbsim.FGJSBBase().debug_lvl = 0
    fdm = jsbsim.FGFDMExec(str(path.parent))
    fdm.set_dt(dt)
    assert fdm.load_model_with_paths(path.stem, '.', str(shipped() / 'engine'),
                                     str(shipped() / 'systems'), False)
    return fdm


def shipped_glider(name, folder):
    """One of JSBSim's own in JSBSim, without its engines, sockets and output files."""
    original = shipped() / 'aircraft' / name
    for path in original.iterdir():
        if path.name != f'{name}.xml':
            (folder / path.name).symlink_to(path)
    tree = ElementTree.parse(original / f'{name}.xml')
    for parent in (tree.getroot(), tree.find('propulsion')):
        for child in list(parent):
            if child.tag in ('input', 'output', 'engine'):
                parent.remove(child)
    tree.write(folder / f'{name}.xml')
    return in_jsbsim(folder / f'{name}.xml')


def inertia_of(fdm):
    """In our axes. Its properties are the tensor's entries in the structural frame."""
    xx, yy, zz, xy, xz, yz = (fdm[f'inertia/i{axes}-slugs_ft2'] * SLUG_FT2
                              for axes in ('xx', 'yy', 'zz', 'xy', 'xz', 'yz'))
    return np.array([[xx, xy, -xz], [xy, yy, -yz], [-xz, -yz, zz]])


def random_states(random, count, speeds, heights):
    """In SI and JSBSim's axes. The air is still."""
    def within(bound):
        return random.uniform(-bound, bound, count)

    return {'vt': np.exp(random.uniform(*np.log(speeds), count)),
            'height': np.exp(random.uniform(*np.log(heights), count)),
            'alpha': 0.15 + within(0.45), 'beta': within(0.3), 'phi': within(1),
            'theta': within(0.6), 'psi': np.pi + within(3),
            **{axis: within(0.5) for axis in 'pqr'}}


def body_speeds(states):
    alpha, beta = states['alpha'], states['beta']
    return states['vt'] * np.array(
        [np.cos(alpha) * np.cos(beta), np.sin(beta), np.sin(alpha) * np.cos(beta)])


def hold(fdm, states, index, runs=1):
    """What it reads and does not have, such as FlightGear's properties, is given to it as 0."""
    fdm['ic/h-sl-ft'] = states['height'][index] / FOOT
    for name in ('phi', 'theta'):
        fdm[f'ic/{name}-rad'] = states[name][index]
    fdm['ic/psi-true-rad'] = states['psi'][index]
    for speed, axis, rate in zip(body_speeds(states)[:, index], 'uvw', 'pqr', strict=True):
        fdm[f'ic/{axis}-fps'], fdm[f'ic/{rate}-rad_sec'] = speed / FOOT, states[rate][index]
    for _ in range(200):
        try:
            fdm.run_ic()
            break
        except need('jsbsim').BaseError as error:
            if not (missing := re.search(r'The property (\S+) does not exist', str(error))):
                raise
            fdm[missing[1]] = 0
    fdm.suspend_integration()
    for _ in range(runs):
        fdm.run()
    fdm.resume_integration()


class Held:
    """A vehicle in each of these states."""

    def __init__(self, vehicle, states):
        self.vehicle, self.tiles = vehicle, tiles_for(vehicle, len(states['vt']), 1 / 120)
        self._tile, self._models = as_one_tile(self.tiles), models_of(vehicle)
        angles = np.transpose([states['phi'], -states['theta'], np.pi / 2 - states['psi']])
        orientation = np.array([quaternion_from_rpy(rpy) for rpy in angles])
        speed = body_speeds(states).T * (1, -1, -1)
        axis, scalar = orientation[:, :3], orientation[:, 3:]
        self.tiles.write('orientation', orientation)
        self.tiles.write('velocity_world',
                         speed + 2 * np.cross(axis, np.cross(axis, speed) + scalar * speed))
        self.tiles.write('rate_body', np.transpose([states['p'], -states['q'], -states['r']]))
        self.tiles.write('position_world', np.outer(states['height'], (0, 0, 1)))
        formulas = vehicle.formulas
        self.places = {item.name: (field, index) for field, items in (
            ('input.value', formulas.inputs), ('memory.value', formulas.memories),
            ('formula.value', formulas.values)) for index, item in enumerate(items)}
        with np.errstate(all='ignore'):
            for model in STANDARD.ordered:
                if model.derive:
                    model.derive(self._tile)

    def __contains__(self, path):
        return ours(path) in self.places

    def __getitem__(self, path):
        field, index = self.places[ours(path)]
        return self.tiles.read(field)[:, index]

    def update(self, values):
        """Those that it has."""
        for path in filter(self.__contains__, values):
            field, index = self.places[ours(path)]
            whole = self.tiles.read(field)
            whole[:, index] = values[path]
            self.tiles.write(field, whole)

    def start(self):
        """As a reset does. Then each servo goes where the control system wants it."""
        for _ in range(3 if self.vehicle.linkage.servos else 1):  # One may follow another.
            self.tiles.clear(['formulas_have_started', 'memory.value'], None)
            self.run_forces()
            if self.vehicle.formulas.drives and self.vehicle.servos:
                started = self.tiles.read('memory.value')
                self._run('update_formulas', Phase.BEFORE)
                self.tiles.write('servo.angle', np.clip(*(
                    self.tiles.read(f'servo.{name}') for name in ('driven', 'lower', 'upper'))))
                if started.size:
                    self.tiles.write('memory.value', started)

    def run_forces(self):
        with np.errstate(all='ignore'):
            for model in models_on(self._models.forces, self.tiles.any, self.tiles.tables):
                if Phase.START in model.phases:
                    model.run(self._tile, Phase.START)

    def observe(self):
        self._run('formula_values', Phase.OBSERVE)

    def _run(self, name, phase):
        model, = (model for model in self._models.ordered
                  if getattr(model.run, '__name__', '') == name)
        with np.errstate(all='ignore'):
            model.run(self._tile, phase)
