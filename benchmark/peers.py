"""Other simulators, each as a round of work. docs/benchmarks.md says what each simulates."""

import tempfile
from pathlib import Path

import numpy as np
from common import Round

from drone_sim import load_vehicle
from drone_sim.simulation.bullet.client import import_pybullet, silenced

F450 = load_vehicle('f450')
HOVER_THRUST = F450.mass * 9.81 / 4


def crazyflow(count: int, steps: int, calls: int, is_default: bool) -> Round:
    """At its default, Euler in float32, or else as we integrate."""
    import jax
    from crazyflow.sim import Sim
    precision = np.float32 if is_default else np.float64
    with jax.enable_x64(not is_default):
        sim = Sim(n_worlds=count, control='rotor_vel', freq=1000,
                  **{} if is_default else {'integrator': 'rk4'})
    rpm = np.full((count, 1, 4), 18000.0, precision)

    def run() -> int:
        with jax.enable_x64(not is_default):
            for _ in range(calls):
                sim.rotor_vel_control(rpm)
                sim.step(steps)
                state = sim.data.states
                read = [*map(np.asarray, (state.pos, state.vel, state.quat, state.ang_vel))]
        if read[0].dtype != precision:
            raise RuntimeError(f'crazyflow is not in {precision}.')
        return count * steps * calls

    return run


def mujoco_quad(calls: int) -> Round:
    import mujoco
    sites = motors = ''
    for index, rotor in enumerate(F450.rotors):
        twist = -rotor.spin_sign * rotor.km_per_rpm2 / rotor.kf_per_rpm2
        sites += f'<site name="s{index}" pos="{" ".join(map(str, rotor.position))}"/>'
        motors += f'<motor site="s{index}" gear="0 0 1 0 0 {twist}"/>'
    model = mujoco.MjModel.from_xml_string(
        '<mujoco><option timestep="0.001" integrator="RK4"/><worldbody><body pos="0 0 500">'
        f'<freejoint/><inertial pos="0 0 0" mass="{F450.mass}" diaginertia="'
        f'{" ".join(map(str, F450.inertia.diagonal()))}"/>{sites}</body></worldbody>'
        f'<actuator>{motors}</actuator></mujoco>')
    data, thrust = mujoco.MjData(model), np.full(4, HOVER_THRUST)

    def run() -> int:
        for _ in range(calls):
            data.ctrl[:] = thrust
            mujoco.mj_step(model, data)
            pose, twist = data.qpos, data.qvel
            _ = pose[:3].copy(), twist[:3].copy(), pose[3:].copy(), twist[3:].copy()
        return calls

    return run


def bare_pybullet(calls: int) -> Round:
    bullet = import_pybullet()
    client = bullet.connect(bullet.DIRECT)
    bullet.setGravity(0, 0, -9.81, client)
    bullet.setTimeStep(0.001, client)
    xx, yy, zz = F450.inertia.diagonal()
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, 'quad.urdf')).write_text(
            f'<robot name="quad"><link name="body"><inertial><mass value="{F450.mass}"/>'
            f'<inertia ixx="{xx}" iyy="{yy}" izz="{zz}" ixy="0" ixz="0" iyz="0"/></inertial>'
            '<collision><geometry><box size="0.5 0.5 '
            '0.05"/></geometry></collision></link></robot>')
        body = bullet.loadURDF(str(path), (0, 0, 500), flags=bullet.URDF_USE_INERTIA_FROM_FILE,
                               physicsClientId=client)
    bullet.createMultiBody(0, bullet.createCollisionShape(
        bullet.GEOM_PLANE, physicsClientId=client), physicsClientId=client)
    hubs = [rotor.position.tolist() for rotor in F450.rotors]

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


def jsbsim_scripts(rounds: int) -> Round:
    waiting = [jsbsim_script() for _ in range(rounds)]
    return lambda: waiting.pop()()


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
