"""Other simulators, each as a round of work. docs/benchmarks.md says what each simulates."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from common import Round

from drone_sim import Simulation, load_vehicle
from drone_sim.quantity import Array
from drone_sim.simulation.bullet.client import import_pybullet, silenced
from drone_sim.vehicle.pose import rotation_from_quaternion
from drone_sim.world import World

F450 = load_vehicle('f450')
ROTOR = F450.rotors[0]  # All four are alike, but for place and spin.
GRAVITY = 9.80665
HOVER_THRUST = F450.mass * GRAVITY / 4
HUBS = [rotor.position - F450.center_of_mass for rotor in F450.rotors]
TWISTS = [-rotor.spin_sign * rotor.km_per_rpm2 / rotor.kf_per_rpm2 for rotor in F450.rotors]
# It climbs, and turns about every axis.
UNEVEN_RPM = F450.hover_rpm * (1.11, 1.10, 1.09, 1.07)


def check_flight(peer: str, start_rpm: Array, position: Array, orientation_wxyz: Array) -> None:
    """After 1,000 steps at UNEVEN_RPM, a peer's centre of mass has to be where ours is."""
    sim = Simulation(F450)
    sim.update({'ground.height': -100, **{f'drag.quadratic.{axis}': 0 for axis in 'xyz'}})
    sim.reset(-F450.center_of_mass, rpm=start_rpm)
    sim.step(UNEVEN_RPM, 1000)
    orientation = sim.state.orientation[0]
    center = sim.state.position[0] + rotation_from_quaternion(orientation) @ F450.center_of_mass
    error = np.abs([*(position - center), *(np.roll(orientation_wxyz, -1) - orientation)]).max()
    if not error < 1e-4:
        raise RuntimeError(f'{peer} flies another flight: it is {error:.2g} off.')


def crazyflow(count: int, is_default: bool) -> Callable[[int, int], Round]:
    """At its default, Euler in float32, or else as we integrate. Give it the steps and calls."""
    import jax
    from crazyflow.sim import Sim
    precision = np.float32 if is_default else np.float64
    with jax.enable_x64(not is_default):
        sim = Sim(n_worlds=count, control='rotor_vel', freq=1000,
                  **{} if is_default else {'integrator': 'rk4'})
    rpm = np.full((count, 1, 4), 18000.0, precision)

    def run(steps: int, calls: int) -> int:
        with jax.enable_x64(not is_default):
            for _ in range(calls):
                sim.rotor_vel_control(rpm)
                sim.step(steps)
                state = sim.data.states
                read = [*map(np.asarray, (state.pos, state.vel, state.quat, state.ang_vel))]
        if read[0].dtype != precision:
            raise RuntimeError(f'crazyflow is not in {precision}.')
        return count * steps * calls

    return lambda steps, calls: lambda: run(steps, calls)


def words(numbers: Array) -> str:
    return ' '.join(map(str, numbers))


def mjcf_trunks(world: World) -> str:
    return '<geom type="plane" size="0 0 1"/>' + ''.join(
        f'<geom type="cylinder" size="{trunk.size[0] / 2} {trunk.size[2] / 2}" '
        f'pos="{words(trunk.pose.position)}"/>' for trunk in world.collisions)


def mjcf_quad(scenery: str = '') -> str:
    sites = motors = ''
    for index, (hub, twist) in enumerate(zip(HUBS, TWISTS, strict=True)):
        sites += f'<site name="s{index}" pos="{words(hub)}"/>'
        motors += f'<motor site="s{index}" gear="0 0 1 0 0 {twist}"/>'
    return (f'<mujoco><option timestep="0.001" integrator="RK4" gravity="0 0 {-GRAVITY}"/>'
            f'<worldbody>{scenery}<body><freejoint/><inertial pos="0 0 0" mass="{F450.mass}" '
            f'diaginertia="{words(F450.inertia.diagonal())}"/>{sites}</body></worldbody>'
            f'<actuator>{motors}</actuator></mujoco>')


def mujoco_quad(calls: int) -> Round:
    import mujoco
    model = mujoco.MjModel.from_xml_string(mjcf_quad())
    data = mujoco.MjData(model)

    def fly(thrust: Array, calls: int) -> int:
        mujoco.mj_resetData(model, data)
        for _ in range(calls):
            data.ctrl[:] = thrust
            mujoco.mj_step(model, data)
            pose, twist = data.qpos, data.qvel
            _ = pose[:3].copy(), twist[:3].copy(), pose[3:].copy(), twist[3:].copy()
        return calls

    fly(ROTOR.kf_per_rpm2 * UNEVEN_RPM**2, 1000)
    check_flight('MuJoCo', UNEVEN_RPM, data.qpos[:3], data.qpos[3:])
    return lambda: fly(np.full(4, HOVER_THRUST), calls)


def l2f_quad(calls: int, overwrites: bool = False) -> Round:
    """Its rotors' speeds are shares of the highest, and its commands run from -1 to 1."""
    import l2f
    device, env, parameters, random = l2f.Device(), l2f.Environment(), l2f.Parameters(), l2f.Rng()
    l2f.initialize_environment(device, env)
    l2f.initialize_rng(device, random, 0)
    l2f.initial_parameters(device, env, parameters)
    settings = json.loads(l2f.parameters_to_json(device, env, parameters))
    settings['integration']['dt'] = 0.001
    settings['dynamics'].update(
        mass=F450.mass, J=F450.inertia.tolist(), J_inv=np.linalg.inv(F450.inertia).tolist(),
        gravity=[0, 0, -GRAVITY], action_limit={'min': 0, 'max': 1},
        rotor_positions=[hub.tolist() for hub in HUBS],
        rotor_thrust_coefficients=4 * [[0, 0, ROTOR.kf_per_rpm2 * ROTOR.max_rpm**2]],
        rotor_torque_directions=4 * [[0, 0, 1]], rotor_torque_constants=TWISTS,
        rotor_time_constants_rising=4 * [ROTOR.time_constant_up],
        rotor_time_constants_falling=4 * [ROTOR.time_constant_down])
    l2f.parameters_from_json(device, env, json.dumps(settings), parameters)

    def fly(rpm: Array, calls: int) -> 'l2f.State':
        """Its arrays are views. To keep them, a new state is quicker than four copies."""
        state, spare = l2f.State(), l2f.State()
        l2f.initial_state(device, env, parameters, state)
        state.rpm = F450.hover_rpm / ROTOR.max_rpm
        command = 2 * rpm / ROTOR.max_rpm - 1
        for _ in range(calls):
            following = spare if overwrites else l2f.State()
            l2f.step(device, env, parameters, state, command, following, random)
            state, spare = following, state
            _ = state.position, state.linear_velocity, state.orientation, state.angular_velocity
        return state

    def run() -> int:
        fly(F450.hover_rpm, calls)
        return calls

    end = fly(UNEVEN_RPM, 1000)
    check_flight('l2f', F450.hover_rpm, end.position, end.orientation)
    return run


def bare_pybullet(calls: int) -> Round:
    bullet = import_pybullet()
    client = bullet.connect(bullet.DIRECT)
    bullet.setGravity(0, 0, -GRAVITY, client)
    bullet.setTimeStep(0.001, client)
    xx, yy, zz = F450.inertia.diagonal()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, 'quad.urdf')
        path.write_text(
            f'<robot name="quad"><link name="body"><inertial><mass value="{F450.mass}"/>'
            f'<inertia ixx="{xx}" iyy="{yy}" izz="{zz}" ixy="0" ixz="0" iyz="0"/></inertial>'
            '<collision><geometry><box size="0.5 0.5 '
            '0.05"/></geometry></collision></link></robot>')
        body = bullet.loadURDF(str(path), (0, 0, 500), flags=bullet.URDF_USE_INERTIA_FROM_FILE,
                               physicsClientId=client)
    bullet.createMultiBody(0, bullet.createCollisionShape(
        bullet.GEOM_PLANE, physicsClientId=client), physicsClientId=client)
    hubs = [hub.tolist() for hub in HUBS]

    def run() -> int:
        for _ in range(calls):
            for hub in hubs:
                bullet.applyExternalForce(body, -1, (0, 0, HOVER_THRUST), hub, bullet.LINK_FRAME,
                                          client)
            bullet.stepSimulation(client)
            bullet.getBasePositionAndOrientation(body, client)
            bullet.getBaseVelocity(body, client)
        return calls

    return run


def jsbsim_script() -> Round:
    """Its own F450 script, of 30 s at 500 Hz. Each round needs a new one."""
    import jsbsim
    jsbsim.FGJSBBase().debug_lvl = 0
    with silenced(1):  # It prints whatever the debug level.
        fdm = jsbsim.FGFDMExec(None)
        fdm.load_script('scripts/Test_F450_Launch.xml')
        fdm.disable_output()
        fdm.run_ic()

    def run() -> int:
        with silenced(1):
            while fdm.run():
                pass
        if abs(fdm.get_sim_time() - 30) > 0.1 or fdm.get_delta_t() != 0.002:
            raise RuntimeError("JSBSim's script is no longer 30 s at 500 Hz.")
        return 15_000

    return run


def rotorpy(calls: int) -> Round:
    from rotorpy.vehicles.hummingbird_params import quad_params
    from rotorpy.vehicles.multirotor import Multirotor
    speeds = np.full(4, (quad_params['mass'] * 9.81 / 4 / quad_params['k_eta'])**0.5)
    start = {**{name: np.zeros(3) for name in ('x', 'v', 'w', 'wind')},
             'q': np.array([0, 0, 0, 1.0]), 'rotor_speeds': speeds}
    vehicle = Multirotor(quad_params, start)

    def run() -> int:
        state = start
        for _ in range(calls):
            state = vehicle.step(state, {'cmd_motor_speeds': speeds}, 0.001)
        return calls

    return run
