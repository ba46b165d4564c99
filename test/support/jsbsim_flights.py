"""The same aircraft file and the same inputs, flown by the `jsbsim` package and by us."""

import shutil
from xml.etree import ElementTree

import numpy as np

from drone_sim import Simulation
from drone_sim.vehicle.pose import quaternion_from_rpy
from support.jsbsim_files import FOOT, ours

LATITUDE = 45.5  # where gravity is the standard one
INPUT_RATE = 40  # It divides 120 Hz and 1 kHz.


def opened(jsbsim, path, scratch, dt):
    """JSBSim gets a copy without <input> and <output>, for which it would open sockets."""
    folder = scratch / 'aircraft'
    shutil.copytree(path.parent, folder, dirs_exist_ok=True, ignore=lambda place, names: [
        name for name in names if '.' in name and not name.endswith('.xml')])
    tree = ElementTree.parse(path)
    for element in (*tree.findall('input'), *tree.findall('output')):
        tree.getroot().remove(element)
    tree.write(folder / path.name)
    jsbsim.FGJSBBase().debug_lvl = 0
    fdm = jsbsim.FGFDMExec(str(path.parents[2]))
    fdm.set_aircraft_path(str(folder))
    fdm.set_dt(dt)
    assert fdm.load_model(path.stem, False)
    return fdm


def input_name(path):
    """Ours, for one of JSBSim's properties."""
    return f'input.{ours(path)}'


def place(fdm, height, speed, pitch=0.0):
    """Heading east, which is our x. The pitch is ours."""
    for name, value in (('lat-geod-deg', LATITUDE), ('long-gc-deg', 0),
                        ('h-sl-ft', height / FOOT),
                        ('phi-deg', 0), ('theta-rad', -pitch), ('psi-true-deg', 90),
                        ('u-fps', speed / FOOT), ('v-fps', 0), ('w-fps', 0)):
        fdm[f'ic/{name}'] = value
    fdm.run_ic()


def spin_up(fdm, inputs, seconds=0.5, is_gentle=True):
    """Held still, and gently: JSBSim kicks the body hard as an <electric_engine> starts."""
    integrators = {f'simulation/integrator/{kind}/{motion}': 0 for kind in ('rate', 'position')
                   for motion in ('rotational', 'translational')}
    for name in integrators:
        integrators[name], fdm[name] = fdm[name], 0
    steps = round(seconds / fdm.get_delta_t())
    ramp = np.geomspace(1e-6, 1, steps) if is_gentle else ()
    for share in (*ramp, *np.ones(steps)):
        for name, value in inputs.items():
            fdm[name] = share * value
        fdm.run()
    for name, value in integrators.items():
        fdm[name] = value


def fly_both(fdm, vehicle, inputs, seconds, height, speed, pitch=0.0, is_round=False):
    """Return their path and ours, as (times, 3). `inputs` gives JSBSim's properties at a time."""
    place(fdm, height, speed, pitch)
    spin_up(fdm, inputs(0))
    place(fdm, height, speed, pitch)
    sim = Simulation(vehicle, dt=fdm.get_delta_t())
    if is_round:
        sim.update({'earth.round': 1, 'gnss.home_latitude': LATITUDE, 'gnss.home_longitude': 0})
    sim.update({input_name(name): value for name, value in inputs(0).items()})
    rpm = [fdm[f'propulsion/engine[{index}]/propeller-rpm']
           for index in range(len(vehicle.rotors))]
    sim.reset((0, 0, height), quaternion_from_rpy(np.array([0, pitch, 0])), (speed, 0, 0), rpm=rpm)
    sim.update({f'rotor.{index}.command_rpm': 0 for index in range(len(rpm))})
    steps = round(1 / (INPUT_RATE * fdm.get_delta_t()))
    paths = [[(0, 0, height)] * 2]
    for tick in range(round(seconds * INPUT_RATE)):
        for name, value in inputs(tick / INPUT_RATE).items():
            fdm[name] = sim[input_name(name)] = value
        for _ in range(steps):
            fdm.run()
        sim.step(steps=steps)
        theirs = [FOOT * fdm[f'position/{name}-ft']
                  for name in ('from-start-neu-e', 'from-start-neu-n', 'h-sl')]
        paths.append([theirs, sim.state.position[0].copy()])
    return np.swapaxes(paths, 0, 1)
