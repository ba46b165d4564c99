import numpy as np
import pytest

from drone_sim import InputError, load_vehicle
from drone_sim.fit.score import score
from drone_sim.logs.flights import read_flights
from drone_sim.logs.recording import Signal
from drone_sim.logs.units import Hints
from drone_sim.scenario import load_scenario, run_scenario
from support import CASES, RADPS, ROOT, need, quad, shared_file
from support.firmware_logs import accelerometer
from support.flights import HEADER, as_ned, write_csv, write_ulog

need('scipy')


def read(path, vehicle=None, **hints):
    return read_flights([path], vehicle or quad(), Hints(**hints), 0.5)


def assert_holds(flights, rows, tolerance=1e-6):
    motion = flights.motion[:-1].copy()
    motion[:, 6:10] *= np.sign((motion[:, 6:10] * rows[:, 7:11]).sum(axis=1, keepdims=True))
    assert abs(motion - rows[:, 1:14]).max() < tolerance
    assert flights.rpm[:-1] == pytest.approx(rows[:, 14:], rel=1e-6)
    assert flights.usable[:-1].all()


@pytest.mark.parametrize('change', [
    lambda text: text,
    lambda text: '\ufeffFlight 3;;\nDate;2024\n\n' + text.upper().replace(',', ';').replace(
        '.', ',').replace('\n', '\r\n', 5).replace('\n', '\n;;;\n', 3),
    lambda text: text.replace(',', '\t').replace('.', ','),
    lambda text: '# ' + text.replace(',', '   '),
    lambda text: text.replace('\n', '\ns,m,m,m,m/s,m/s,m/s,,,,,rad/s,rad/s,rad/s,,,,\n', 1),
    lambda text: text + '20.0,0.1,0.',
])
def test_a_csv_file_reads_the_same_however_it_is_saved(flight, tmp_path, change):
    path = write_csv(tmp_path / 'a.csv', HEADER, flight[0])
    path.write_bytes(change(path.read_text()).encode())
    assert_holds(read(path), flight[0])


@pytest.mark.parametrize('stated', [True, False])
def test_other_units_and_frames_are_read_from_the_headers_or_from_the_flight(
        flight, tmp_path, stated):
    from scipy.spatial.transform import Rotation
    rows = as_ned(flight[0])
    turn = Rotation.from_quat(rows[:, 7:11])
    columns = [('Time', 'ms', 1e3 * rows[:, :1] + 5e4),
               ('pos_x pos_y pos_z', 'mm', 1e3 * rows[:, 1:4]),
               ('velX velY velZ', 'cm/s', 100 * turn.inv().apply(rows[:, 4:7])),
               ('Roll Pitch Yaw', '°', turn.as_euler('xyz', degrees=True)),
               ('gyro_x gyro_y gyro_z', 'deg/s', np.degrees(rows[:, 11:14]))]
    header = [f'{name} ({unit})' if stated else name
              for names, unit, _ in columns for name in names.split()]
    path = write_csv(tmp_path / 'a.csv', [*header, *(f'motor{n} [rad/s]' for n in (3, 2, 1, 0))],
                     np.hstack([*(each[2] for each in columns), RADPS * rows[:, :13:-1]]))
    flights = read(path)
    assert_holds(flights, flight[0])
    assert 'north-east-down' in flights.notes[0]


def test_what_cannot_be_told_is_asked_for_and_options_tell_it(flight, tmp_path):
    rows = flight[0] * 0 + flight[0][0]
    rows[:, 0], rows[:, 14:] = flight[0][:, 0], 5000 + flight[0][:, 14:] / 100
    path = write_csv(tmp_path / 'hover.csv', ['clock', *HEADER[1:14], *'ABCD'], rows)
    hints = {'columns': {}, 'units': {}}
    for asked, group, answer in (
        ('--column time=NAME', 'columns', {'time': 'clock'}),
        ('--column rotor.0=NAME', 'columns', {f'rotor.{n}': 'abcd'[n] for n in range(4)}),
        ('--unit rotors=rpm', 'units', {'rotors': 'rpm'}),
        ('--unit position=m .* and --frame enu', 'units', {'position': 'm'}),
        ('show them; .* add --frame enu', 'frame', 'enu'),
        ('--unit velocity=m/s', 'units', {'velocity': 'm/s'}),
        ('--unit angular_velocity=rad/s', 'units', {'angular_velocity': 'rad/s'}),
    ):
        with pytest.raises(InputError, match=asked):
            read(path, **hints)
        hints[group] = hints[group] | answer if group in hints else answer
    assert_holds(read(path, **hints), rows)


def test_uneven_repeated_and_missing_samples_are_bridged_and_long_gaps_are_not(flight, tmp_path):
    rows, random = flight[0].copy(), np.random.default_rng(0)
    rows[100:1900:37, 5] = np.nan
    kept = [n for n in range(2000) if n % 11 != 5 and not 1000 < n < 1100]
    order = np.sort([*kept, *random.choice(kept, 100)])
    order[[50, 51]] = order[[51, 50]]
    flights = read(write_csv(tmp_path / 'a.csv', HEADER, rows[order]))
    assert np.flatnonzero(~flights.usable[:-1]).tolist() == list(range(1001, 1100))
    assert abs(flights.motion[:-1] - flight[0][:, 1:14])[flights.usable[:-1], :10].max() < 0.02
    assert not {*flights.starts()} & {*range(951, 1100)} and 950 in flights.starts()


def test_velocity_and_rate_are_derived_where_they_are_missing(flight, tmp_path):
    kept = [0, 1, 2, 3, 7, 8, 9, 10, 14, 15, 16, 17]
    flights = read(write_csv(tmp_path / 'a.csv', np.array(HEADER)[kept], flight[0][:, kept]))
    assert abs(flights.motion[:-1] - flight[0][:, 1:14]).mean(axis=0).max() < 0.02
    assert len(flights.notes) == 2


@pytest.mark.parametrize(('spoil', 'message'), [
    (lambda rows: rows[:, 15].__imul__(0.5),
     r'rotor 1 \("rpm2"\) is broken: it is (4[6-9]|5[0-4])%'),
    (lambda rows: rows[500:, 17].fill(5000), r'rotor 3 \("rpm4"\) is broken: .* in 75% of'),
    (lambda rows: rows[:, 12].__imul__(-1), r'angular_velocity.y does not follow'),
    (lambda rows: rows[1000:, 0].__isub__(10), 'line 1002: time goes back'),
    (lambda rows: rows[:, 3:7:3].__imul__(-1), 'accelerates against its thrust'),
    (lambda rows: rows[:, 3].fill(np.nan), '"z" is empty'),
])
def test_broken_data_is_named(flight, tmp_path, spoil, message):
    spoil(rows := flight[0].copy())
    with pytest.raises(InputError, match=message):
        read(write_csv(tmp_path / 'a.csv', HEADER, rows))


def test_commands_that_change_in_every_row_are_taken_as_samples_unless_said_to_hold(
        flight, tmp_path):
    path = write_csv(tmp_path / 'a.csv', [name.replace('rpm', 'cmd_rpm') for name in HEADER],
                     np.hstack([flight[0][:, :14], flight[1]]))
    sampled, held = read(path), read(path, commands='held')
    assert sampled.rpm[:-2] == pytest.approx((flight[1][1:] + flight[1][:-1]) / 2)
    assert held.rpm[:-1] == pytest.approx(flight[1])
    assert '--commands held' in sampled.notes[0] and held.notes == []


def test_a_spike_and_a_jump_are_left_out(flight, tmp_path):
    rows = flight[0].copy()
    rows[300, 14], rows[1200:, 1] = 60000, rows[1200:, 1] + 0.5
    flights = read(write_csv(tmp_path / 'a.csv', HEADER, rows), frame='enu',
                   units={'position': 'm'})
    assert not flights.usable[[300, 1200]].any() and flights.usable.sum() > 1980
    assert 'jumps' in flights.notes[0] and 'rotor 0 ("rpm1")' in flights.notes[1]


def ulog_topics(rows):
    return {
        'vehicle_local_position': (';'.join(f'float {name}' for name in HEADER[1:7]),
                                   rows[:, 1:7]),
        'vehicle_attitude': ('float[4] q', rows[:, [10, 7, 8, 9]]),
        'vehicle_angular_velocity': ('float[3] xyz', rows[:, 11:14]),
        'actuator_motors': ('float[4] control', rows[:, 14:] / 8000)}


def test_a_ulog_is_converted_from_px4s_frames_and_order_of_escs(flight, tmp_path):
    need('pyulog')
    rows, functions = as_ned(flight[0]), [2, 0, 3, 1]
    topics = ulog_topics(rows)
    path = write_ulog(tmp_path / 'a.ulg', 100 + rows[:, 0], topics)
    with pytest.raises(InputError, match='--unit rotors=fraction'):
        read(path)
    commanded = read(path, units={'rotors': 'fraction'}, commands='held')
    assert commanded.is_commanded
    assert_holds(commanded, flight[0], 1e-5)
    topics['esc_status'] = ('esc_report[4] esc', np.column_stack(
        [column for n in functions for column in (rows[:, 14 + n], 0 * rows[:, 0] + 101 + n)]))
    assert_holds(read(write_ulog(path, 100 + rows[:, 0], topics)), flight[0], 1e-5)


def test_a_scenarios_bag_and_csv_replay_without_error_and_without_the_ground(tmp_path):
    need('rosbags')
    names = [*(f'{name}.{axis}' for name in ('position', 'velocity', 'angular_velocity')
               for axis in 'xyz'), 'attitude.roll', 'attitude.pitch', 'attitude.yaw',
             *(f'rotor.{n}.rpm' for n in range(4))]
    scenario = load_scenario('takeoff_and_landing', {
        'vehicle': 'x500', 'output.rate': 500, 'output.properties': [*names, 'on_ground']})
    run_scenario(scenario, tmp_path, bag=True)
    on_ground = np.loadtxt(tmp_path / 'flight.csv', delimiter=',', skiprows=1)[:, -1] > 0
    for path in ('bag', 'flight.csv'):
        flights = read(tmp_path / path, scenario.vehicle)
        usable = flights.usable[:-1]
        assert not (usable & on_ground[:len(usable)]).any()
        assert usable.sum() > 0.7 * (~on_ground).sum()
        assert score(scenario.vehicle, {}, flights, flights.starts()).mean().max() < 2e-3


@pytest.mark.parametrize('name', ['a.ulg', 'a.mcap', 'a.csv'])
def test_a_file_that_is_no_log_is_named(tmp_path, name):
    need('pyulog'), need('rosbags')
    (tmp_path / name).write_bytes(bytes(range(256)) * 20)
    with pytest.raises(InputError, match=name):
        read(tmp_path / name)


def test_the_public_log_with_a_broken_sensor_is_refused():
    with pytest.raises(InputError, match=r'rotor 0 \("rpm.m1"\) is broken'):
        read(shared_file('flights/raw/brushed_faulty_rpm1.csv'),
             load_vehicle(shared_file('flights/crazyflie_brushless.urdf')))


@pytest.mark.parametrize(('renamed', 'hints', 'message'), [
    ({0: 'time [min]'}, {}, r'"time \[min\]" has no unit that is known'),
    ({1: 'x [yd]', 2: 'y [yd]', 3: 'z [yd]'}, {}, '--unit position=m'),
    ({}, {'units': {'time': 'ms'}}, 'lasts 0.02 s; check the unit of time'),
    ({}, {'columns': {f'rotor.{n}': HEADER[14] for n in range(4)}}, 'one column two roles'),
])
def test_a_unit_or_a_column_that_cannot_be_right_is_refused(
        flight, tmp_path, renamed, hints, message):
    header = [renamed.get(index, name) for index, name in enumerate(HEADER)]
    with pytest.raises(InputError, match=message):
        read(write_csv(tmp_path / 'a.csv', header, flight[0]), **hints)


@pytest.mark.parametrize(('name', 'said'), [
    ('dataflash.bin', "ArduPilot's DataFlash log"), ('blackbox.bfl', "Betaflight's Blackbox"),
    ('usd_deck00', 'micro-SD deck'),
    ('no_position.csv', 'recognised as position.x.* the Blackbox file itself')])
def test_a_log_that_cannot_be_used_says_what_it_is_or_lacks(name, said):
    need('pyulog')
    with pytest.raises(InputError, match=said):
        read(CASES / 'files' / 'logs' / name)


def test_rows_that_are_not_used_are_counted(flight, tmp_path):
    rows = flight[0][[0, *range(2000)]]
    rows[[10, 20], 0], rows[30, 7:11] = np.nan, 0
    notes = read(write_csv(tmp_path / 'a.csv', HEADER, rows)).notes
    assert [note.split(': ')[1][:34] for note in notes] == [
        '2 rows, from line 12 on, have no t', '1 rows, from line 3 on, repeat a t',
        '1 rows, from line 32 on, lack a us']


def test_speeds_in_another_unit_than_their_headers_get_a_remark(flight, tmp_path):
    path = write_csv(tmp_path / 'a.csv', [*HEADER[:14], *(f'm{n} [rad/s]' for n in range(4))],
                     flight[0])
    assert 'Are they in rpm, and read as rad/s?' in read(path).notes[0]
    assert read(path, units={'rotors': 'rpm'}).notes == []


def test_a_ulogs_thrust_curve_resets_and_unit_of_speed_count(flight, tmp_path):
    need('pyulog')
    rows = as_ned(flight[0])
    topics, signals = ulog_topics(rows), rows[:, 14:] / 8000
    topics['actuator_motors'] = ('float[4] control', 0.7 * signals**2 + 0.3 * signals)
    path = write_ulog(tmp_path / 'a.ulg', 100 + rows[:, 0], topics, {'THR_MDL_FAC': 0.7})
    assert_holds(read(path, units={'rotors': 'fraction'}, commands='held'), flight[0], 1e-5)

    topics['esc_status'] = ('esc_report[4] esc', np.column_stack(
        [column for n in range(4) for column in (RADPS * rows[:, 14 + n], 0 * rows[:, 0])]))
    topics['vehicle_attitude'] = ('float[4] q;float quat_reset_counter',
                                  np.column_stack([rows[:, [10, 7, 8, 9]], rows[:, 0] > 5]))
    flights = read(write_ulog(path, 100 + rows[:, 0], topics), units={'rotors': 'rad/s'})
    assert flights.rpm[:-1] == pytest.approx(rows[:, 14:], rel=1e-6)
    assert 'reset 1 times' in flights.notes[0]
    assert flights.usable[[480, 501, 520]].tolist() == [True, False, True]


def test_a_bag_may_give_the_spin_as_a_sign(tmp_path):
    rosbag2, types = need('rosbags.rosbag2'), need('rosbags.typesys')
    stored, store = ROOT / 'test/data/version_1', types.get_typestore(types.Stores.ROS2_JAZZY)
    with rosbag2.Reader(stored / 'flight' / 'bag') as reader, rosbag2.Writer(
            tmp_path / 'bag', version=8) as writer:
        copies = {each.topic: writer.add_connection(each.topic, each.msgtype, typestore=store)
                  for each in reader.connections}
        for connection, time, data in reader.messages():
            message = store.deserialize_cdr(data, connection.msgtype)
            if connection.topic == '/joint_states':
                message.velocity = np.array([500.0, 500, -500, -500])
                message.name = []
            writer.write(copies[connection.topic], time,
                         store.serialize_cdr(message, connection.msgtype))
    assert read(tmp_path / 'bag', load_vehicle(stored / 'vehicle.urdf')).rpm == pytest.approx(
        500 / RADPS)


def test_a_bag_that_rclpy_serialized_reads_the_same_despite_its_padding(tmp_path):
    rosbag2, types = need('rosbags.rosbag2'), need('rosbags.typesys')
    serialization = need('rclpy.serialization')
    kinds = {'/odom': need('nav_msgs.msg').Odometry,
             '/rpm': need('std_msgs.msg').Float64MultiArray,
             '/joint_states': need('sensor_msgs.msg').JointState}
    stored, store = ROOT / 'test/data/version_1', types.get_typestore(types.Stores.ROS2_JAZZY)
    with rosbag2.Reader(stored / 'flight' / 'bag') as reader, rosbag2.Writer(
            tmp_path / 'bag', version=8) as writer:
        wanted = [each for each in reader.connections if each.topic in kinds]
        copies = {each.topic: writer.add_connection(each.topic, each.msgtype, typestore=store)
                  for each in wanted}
        for connection, time, data in reader.messages(wanted):
            padded = serialization.serialize_message(
                serialization.deserialize_message(bytes(data), kinds[connection.topic]))
            # How much it adds depends on the middleware.
            writer.write(copies[connection.topic], time, padded.ljust(len(data) + 8, b'\0'))
    ours, theirs = (read(path, load_vehicle(stored / 'vehicle.urdf'))
                    for path in (stored / 'flight' / 'bag', tmp_path / 'bag'))
    assert np.array_equal(ours.motion, theirs.motion) and np.array_equal(ours.rpm, theirs.rpm)


@pytest.mark.parametrize(('unit', 'factor'), [(' [m/s^2]', 1), ('', 1), ('', 1 / 9.80665)])
def test_an_accelerometer_is_read_in_its_unit_and_commands_beside_speeds_are_kept(
        flight, tmp_path, unit, factor):
    rows, force = flight[0][:600], accelerometer(flight[0][:600])
    header = [*HEADER, *(f'acc_{axis}{unit}' for axis in 'xyz'), *(f'pwm{n}' for n in range(4))]
    flights = read(write_csv(tmp_path / 'a.csv', header,
                             np.hstack([rows, factor * force, flight[1][:600] / 8])))
    assert flights.specific_force[:-1] == pytest.approx(force, abs=1e-6)
    assert flights.commands[:-1] == pytest.approx(flight[1][:600] / 8)
    assert not flights.is_commanded and flights.notes == []


@pytest.mark.parametrize(('spoil', 'said'), [
    (lambda force: force * (-1, 1, 1), 'specific_force.x does not follow'),
    (lambda force: force - (0, 0, 9.80665), 'does not average to gravity')])
def test_an_accelerometer_that_contradicts_the_motion_is_left_out(flight, tmp_path, spoil, said):
    rows = flight[0][:600]
    flights = read(write_csv(tmp_path / 'a.csv', [*HEADER, 'ax', 'ay', 'az'],
                             np.hstack([rows, spoil(accelerometer(rows))])))
    assert np.isnan(flights.specific_force).all() and said in flights.notes[0]


def test_an_accelerometer_shows_the_unit_and_the_frame_where_the_tilt_does_not(flight, tmp_path):
    rows = flight[0][:600].copy()
    rows[:, 1:7] *= 1.5  # as with more thrust than its weight
    with pytest.raises(InputError, match='flight does not show them'):
        read(write_csv(tmp_path / 'a.csv', HEADER, rows))
    flights = read(write_csv(tmp_path / 'a.csv', [*HEADER, 'ax', 'ay', 'az'],
                             np.hstack([rows, accelerometer(rows)])))
    assert flights.motion[:-1, :6] == pytest.approx(rows[:, 1:7], abs=1e-6)


def test_the_public_log_at_racing_speed_needs_no_option():
    flights = read(shared_file('flights/racing/up_to_18_mps.csv'),
                   load_vehicle(shared_file('flights/racing/racer.urdf')))
    assert 17 < np.linalg.norm(flights.motion[:, 3:6], axis=1).max() < 19
    assert np.isfinite(flights.specific_force[flights.usable]).all()


def test_held_commands_are_averaged_over_a_period_that_they_do_not_fit():
    commands = Signal(np.array([0, 3, 4, 8.0]), np.array([[10], [20], [50], [0.0]]))
    assert commands.held_over(np.array([0, 2, 3.5, 7, 9]), 2)[:, 0] == pytest.approx(
        [10, 15, 42.5, 25, 0])


def test_a_position_at_10_hz_gets_a_note(flight, tmp_path):
    rows = flight[0][:601].copy()
    rows[np.arange(601) % 10 > 0, 1:7] = np.nan
    flights = read(write_csv(tmp_path / 'a.csv', HEADER, rows))
    assert 'position is logged at 10 Hz' in flights.notes[-1] and flights.usable[:-1].all()
