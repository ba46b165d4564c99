"""PX4's parameters for flight on the wings, and for the transitions to and from it."""

import math

import numpy as np

from drone_sim.analysis.envelope import SteadyFlight
from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.layout import Kind
from drone_sim.autopilot.wing_gains import WingGains, wing_gains
from drone_sim.autopilot.wiring import HALF_RANGE_US, MIDDLE_PULSE_US, direction_of, pulse_for
from drone_sim.quantity import STANDARD_GRAVITY, Array

_TO_FRD = np.array([1, -1, -1])
# By what a longer pulse does: it rolls right, pitches up and yaws right. Only ground stations
# heed the type, so the opposite has the same one, but for an aileron.
_SURFACE_TYPES = {(-1, 0, 0): 1, (1, 0, 0): 2, (0, 1, 0): 3, (0, 0, 1): 4,
                  (-1, 1, 0): 5, (1, 1, 0): 6, (0, 1, 1): 7, (0, 1, -1): 8}
_CUSTOM_SURFACE = 12
_VTOL_TYPES = {Kind.TAILSITTER: 0, Kind.TILT_ROTOR: 1, Kind.QUADPLANE: 2}
_ROTOR_STEERING_BITS = (2, 4, 1)  # in VT_FW_DIFTHR_EN, for roll, pitch and yaw
_LONGEST_TRANSITION_S = 30.0
_TAILSITTER = {
    'VT_F_TRANS_DUR': 1.5, 'VT_B_TRANS_DUR': 4.0,
    # Torque comes before thrust, or it could not raise its nose against the wings' stability.
    # That mode won't arm if a stick's gesture could.
    'MC_AIRMODE': 2, 'MAN_ARM_GESTURE': 0,
    'MPC_TKO_RAMP_T': 0.5,  # While it is light on its tail, a breeze tips it over.
    'WV_EN': 0,  # That would turn its wings across the wind.
    'EKF2_FUSE_BETA': 0}  # It may have no fin, and so may fly with a sideslip.


def surfaces_of(airframe: Airframe) -> list[int]:
    """The servos that steer it on its wings."""
    if not airframe.is_plane:
        return []
    return [servo for servo, mix in enumerate(flight_controls(airframe.vehicle).mix) if mix.any()]


def plane_parameters(airframe: Airframe, mixer: Array) -> dict[str, float]:
    """`mixer` is that of the hover."""
    values = _surfaces(airframe) | _performance(airframe) | _gains(airframe, mixer)
    values |= _runway(airframe) if airframe.kind is Kind.AEROPLANE else _transitions(airframe)
    return values | {'MIS_TKO_LAND_REQ': 0}  # A mission needs no landing, as under ArduPlane.


def _effects(airframe: Airframe) -> Array:
    """(surfaces, 3): the way in which a longer pulse turns it about forward, right and down."""
    mix, tables = flight_controls(airframe.vehicle).mix, airframe.pulse_tables
    return np.reshape([direction_of(tables[servo]) * mix[servo] * _TO_FRD
                       for servo in surfaces_of(airframe)], (-1, 3))


def _torques(airframe: Airframe) -> Array:
    """The same, scaled so that a loop's full output takes its surfaces to their ends."""
    effects = _effects(airframe)
    return np.asarray(effects / np.maximum(abs(effects).sum(axis=0), 1))


def _outputs(airframe: Airframe, flight: SteadyFlight) -> Array:
    """Of the surfaces, from -1 to 1."""
    pulses = [pulse_for(airframe.pulse_tables[servo], flight.servo_angles[servo])
              for servo in surfaces_of(airframe)]
    return (np.array(pulses) - MIDDLE_PULSE_US) / HALF_RANGE_US


def _surfaces(airframe: Airframe) -> dict[str, float]:
    envelope, torques = airframe.envelope, _torques(airframe)
    trims = _outputs(airframe, envelope.cruise)
    values: dict[str, float] = {'CA_SV_CS_COUNT': len(torques)}
    board_from_nose = airframe.body_from_nose.T @ airframe.vehicle.wings.body_from_nose
    for index, effect in enumerate(_effects(airframe)):
        name = f'CA_SV_CS{index}'
        values[f'{name}_TYPE'] = _SURFACE_TYPES.get(
            tuple(effect), _SURFACE_TYPES.get(tuple(-effect), _CUSTOM_SURFACE))
        values[f'{name}_TRIM'] = trims[index]
        on_board = _TO_FRD * (board_from_nose @ (_TO_FRD * torques[index]))
        values |= {f'{name}_TRQ_{axis}': part for axis, part in zip('RPY', on_board, strict=True)}
    for name, flight in (('VMIN', envelope.slowest), ('VMAX', envelope.fastest)):
        change = (_outputs(airframe, flight) - trims) @ torques
        values[f'FW_DTRIM_P_{name}'] = change[1].clip(-0.5, 0.5)
    return values


def _performance(airframe: Airframe) -> dict[str, float]:
    """Its throttle is a share of full thrust."""
    envelope = airframe.envelope
    slowest, cruise, fastest = envelope.slowest, envelope.cruise, envelope.fastest
    climb_rate, radius = max(envelope.climb.climb_rate, 1.0), envelope.turn_radius
    return {
        'FW_AIRSPD_STALL': envelope.stall_speed, 'FW_AIRSPD_MIN': slowest.speed,
        'FW_AIRSPD_TRIM': cruise.speed, 'FW_AIRSPD_MAX': fastest.speed,
        'FW_THR_ASPD_MIN': slowest.push, 'FW_THR_TRIM': cruise.push,
        'FW_THR_ASPD_MAX': fastest.push, 'FW_THR_MAX': envelope.most_push,
        'FW_PSP_OFF': math.degrees(cruise.pitch), 'FW_R_LIM': math.degrees(envelope.bank),
        'FW_T_CLMB_MAX': climb_rate, 'FW_T_CLMB_R_SP': 0.6 * climb_rate,
        'FW_T_SINK_MIN': envelope.sink_rate, 'FW_T_SINK_R_SP': envelope.sink_rate,
        'FW_T_SINK_MAX': envelope.steepest_sink_rate,
        'NAV_LOITER_RAD': max(2 * radius, 25.0), 'RTL_LOITER_RAD': max(2 * radius, 25.0),
        'NPFG_PERIOD': max(2 * math.pi * radius / cruise.speed, 10.0),
        'EKF2_ARSP_THR': envelope.stall_speed}


def _gains(airframe: Airframe, mixer: Array) -> dict[str, float]:
    values: dict[str, float] = {}
    rotor_torques = None
    if airframe.kind is Kind.TAILSITTER:
        nose = airframe.vehicle.wings.body_from_nose
        rotor_torques = (nose.T @ airframe.effect[3:] @ mixer @ nose).diagonal()
        has_surface = _effects(airframe).any(axis=0)
        values |= {f'VT_FW_DIFTHR_S_{axis}': 1.0 for axis in 'RPY'}
        values['VT_FW_DIFTHR_EN'] = int(np.dot(_ROTOR_STEERING_BITS, ~has_surface))
        # The rotors' torque doesn't grow with the airspeed.
        values['FW_ARSP_SCALE_EN'] = int(has_surface.any())
    gains = wing_gains(airframe, rotor_torques)
    for index, axis in enumerate('RPY'):
        values |= {f'FW_{axis}R_FF': gains.feed_forward[index], f'FW_{axis}R_P': gains.p[index],
                   f'FW_{axis}R_I': gains.i[index]}
    if airframe.is_twin_tailsitter:
        values |= _hover_on_surfaces(airframe, gains)
    # A yaw rate that is a little off means a sideslip, which the fin resists without end.
    return values | {'FW_YR_I': 0.0, 'FW_R_TC': gains.time_constant[0],
                     'FW_P_TC': gains.time_constant[1]}


def _hover_on_surfaces(airframe: Airframe, gains: WingGains) -> dict[str, float]:
    """The wings' rate loops move them in a hover too, as if at the stall speed.

    The wash is weak, so their feedback is doubled. There is no damping, so their feed-forward
    only adds to the gain on the angle.
    """
    scale = airframe.envelope.cruise.speed / airframe.envelope.stall_speed
    per_output = airframe.washed_torques / airframe.vehicle.inertia.diagonal()
    values: dict[str, float] = {'VT_ELEV_MC_LOCK': 0}
    for angle_gain, in_hover, rate_gain, on_wings in (('MC_PITCH_P', 1, 'FW_PR_P', 1),
                                                      ('MC_YAW_P', 2, 'FW_RR_P', 0)):
        values[rate_gain] = 2 * gains.p[on_wings]
        p, feed_forward = scale**2 * values[rate_gain], scale * gains.feed_forward[on_wings]
        values[angle_gain] = 0.4 * p * per_output[in_hover] * p / (p + feed_forward)
    return values


def _runway(airframe: Airframe) -> dict[str, float]:
    envelope = airframe.envelope
    glide = math.degrees(math.asin(min(envelope.sink_rate / envelope.cruise.speed, 1)))
    return _wheel(airframe) | {
        'RWTO_TKOFF': 1, 'RWTO_MAX_THR': 1.0,
        'FW_LND_ANG': min(max(glide, 5.0), 15.0),
        # It would give up a landing for want of a range.
        'FW_LND_USETER': 0,
        'LNDFW_AIRSPD_MAX': max(0.8 * envelope.stall_speed, 2.0)}


def _wheel(airframe: Airframe) -> dict[str, float]:
    """It only steers one that has an output to itself. Its gains hold for the stall speed."""
    steering = airframe.steering
    if not steering or steering.is_surface:
        return {}
    per_rate = abs(airframe.turn_radius(steering)) / airframe.envelope.stall_speed
    # Its loop on the heading is so stiff that it mostly asks for the highest rate.
    return {'FW_W_EN': 1, 'FW_WR_FF': per_rate, 'FW_WR_P': 2 * per_rate,
            'FW_WR_I': 5 * per_rate, 'FW_W_RMAX': 30.0, 'RWTO_PSP': airframe.runway_pitch_deg,
            'FW_LND_TD_TIME': 1.5}  # Without it, it holds its nose wheel up after the flare.


def _transitions(airframe: Airframe) -> dict[str, float]:
    envelope = airframe.envelope
    speed = (envelope.slowest.speed + envelope.cruise.speed) / 2
    # The thrust that could climb speeds it up instead. It gives up after this time.
    acceleration = STANDARD_GRAVITY * max(envelope.climb.climb_rate / envelope.cruise.speed, 0.05)
    longest = min(5 + 2 * speed / acceleration, _LONGEST_TRANSITION_S)
    values = {'VT_TYPE': _VTOL_TYPES[airframe.kind], 'VT_ARSP_BLEND': envelope.stall_speed,
              'VT_ARSP_TRANS': speed, 'VT_F_TR_OL_TM': longest,
              'VT_TRANS_TIMEOUT': min(2 * longest, _LONGEST_TRANSITION_S)}
    if airframe.kind is Kind.QUADPLANE:
        return values | {'VT_F_TRANS_THR': min(1.5 * envelope.most_push, 1.0)}
    if airframe.kind is Kind.TILT_ROTOR:
        # Half tilted, the rotors push less the more the wings carry, so it can't wait for as much.
        return values | {'VT_F_TRANS_DUR': 3.0, 'VT_ARSP_BLEND': 0.8 * envelope.stall_speed,
                         'VT_ARSP_TRANS': 1.1 * envelope.stall_speed}
    return values | _TAILSITTER
