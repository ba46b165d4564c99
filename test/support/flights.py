"""Flights of our own simulator, and files that hold them."""

import struct

import numpy as np

from drone_sim import Simulation
from support import quad, whole_state

TRUTH = {'settings': '<drag quadratic="0 0 0.3"/>', 'center': (0.004, -0.006, 0),
         'rotor': 'time_constant="0.04" drag_in_plane="1.5e-4"'}
HEADER = ['t', 'x', 'y', 'z', 'vx', 'vy', 'vz', 'qx', 'qy', 'qz', 'qw', 'wx', 'wy', 'wz', 'rpm1',
          'rpm2', 'rpm3', 'rpm4']
# As a scenario names them.
MOTION = [*(f'{name}.{axis}' for name in ('position', 'velocity', 'angular_velocity')
            for axis in 'xyz'), 'attitude.roll', 'attitude.pitch', 'attitude.yaw']


def lively_flight(seconds, seed=0):
    """Rows of HEADER at 100 Hz, and the commands, each of which is held for 10 ms."""
    random, vehicle = np.random.default_rng(seed), quad(**TRUTH)
    sim = Simulation(vehicle)
    sim.reset((0, 0, 20), rpm=vehicle.hover_rpm)
    pilot = Simulation(vehicle, dt=0.01, controller='position')
    pilot.update({'control.rate_integral_gain.z': 0, 'control.max_tilt': 0.6})
    rows, commands = [], []
    for tick in range(100 * seconds):
        if tick % 100 == 0:
            target = dict(zip(('position.x', 'position.y', 'position.z', 'yaw'),
                              random.uniform((-3, -3, 16, -1), (3, 3, 24, 1)), strict=True))
        state = sim.state
        rows.append([tick / 100, *whole_state(sim)[0, :13], *state.rpm[0]])
        pilot.reset(state.position, state.orientation, state.velocity, state.angular_velocity,
                    state.rpm)
        pilot.update({f'setpoint.{name}': value for name, value in target.items()})
        pilot.step()
        commands.append([pilot[f'rotor.{index}.command_rpm'][0] for index in range(4)])
        sim.step(commands[-1], 10)
    return np.array(rows), np.array(commands)


def write_csv(path, header, rows, delimiter=','):
    np.savetxt(path, rows, '%.10g', delimiter, header=delimiter.join(header), comments='')
    return path


def as_ned(rows):
    """By rotation matrices, which the product doesn't use for this."""
    from scipy.spatial.transform import Rotation
    world, body = np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]]), np.diag([1, -1, -1])
    turn = Rotation.from_matrix(world @ Rotation.from_quat(rows[:, 7:11]).as_matrix() @ body)
    return np.column_stack([rows[:, 0], rows[:, 1:4] @ world, rows[:, 4:7] @ world, turn.as_quat(),
                            rows[:, 11:14] @ body, rows[:, 14:]])


def write_ulog(path, times, topics, parameters=()):
    """`topics` has, by name, the format of the fields after the timestamp, and rows of floats."""
    def message(kind, body):
        return struct.pack('<HB', len(body), ord(kind)) + body

    parts = [b'ULog\x01\x12\x35\x00' + bytes(8),
             message('F', b'esc_report:float esc_rpm;float actuator_function;')]
    parts += [message('F', f'{name}:uint64_t timestamp;{fields};'.encode())
              for name, (fields, _) in topics.items()]
    for name, value in dict(parameters).items():
        key = f'float {name}'.encode()
        parts.append(message('P', bytes([len(key)]) + key + struct.pack('<f', value)))
    parts += [message('A', struct.pack('<BH', 0, number) + name.encode())
              for number, name in enumerate(topics)]
    for index, time in enumerate(times):
        parts += [message('D', struct.pack('<HQ', number, round(1e6 * time))
                          + rows[index].astype('<f4').tobytes())
                  for number, (_, rows) in enumerate(topics.values())]
    path.write_bytes(b''.join(parts))
    return path
