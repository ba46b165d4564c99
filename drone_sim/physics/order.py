"""The models, in the order in which they run within each phase."""

from collections.abc import Sequence

from drone_sim.physics.formulas.fields import (
    DRIVEN_ROTORS,
    FORMULA_FORCES,
    FORMULA_START,
    FORMULA_UPDATE,
    FORMULA_VALUES,
)
from drone_sim.physics.model import Model
from drone_sim.physics.models.air.air_data import AIR_DATA
from drone_sim.physics.models.air.atmosphere import ATMOSPHERE
from drone_sim.physics.models.air.light import LIGHT
from drone_sim.physics.models.air.turbulence import TURBULENCE
from drone_sim.physics.models.air.wind import WIND
from drone_sim.physics.models.airframe.aerodynamics import AERODYNAMICS
from drone_sim.physics.models.airframe.body import BODY_DAMPING, BODY_DRAG, BUOYANCY
from drone_sim.physics.models.airframe.external import EXTERNAL, PUSH
from drone_sim.physics.models.airframe.fuselage import FUSELAGES
from drone_sim.physics.models.airframe.interference import INTERFERENCE
from drone_sim.physics.models.airframe.lift_drag import LIFT_DRAG
from drone_sim.physics.models.airframe.mass_balance import MASS_BALANCE
from drone_sim.physics.models.airframe.mounts import ROTOR_MOUNTS, sensor_mounts_model
from drone_sim.physics.models.airframe.servos import HINGES, SERVOS, WIND_UP
from drone_sim.physics.models.airframe.slung_load import SLUNG_LOAD
from drone_sim.physics.models.airframe.surfaces import SURFACE_MOUNTS
from drone_sim.physics.models.airframe.wings import STALL, WINGS
from drone_sim.physics.models.contact.cable_impulses import CABLE_IMPULSES
from drone_sim.physics.models.contact.collisions import OBSTACLES, SURVEY, TOUCHES
from drone_sim.physics.models.contact.crowd import CROWD
from drone_sim.physics.models.contact.ground import GROUND
from drone_sim.physics.models.contact.wheel_obstacles import WHEEL_OBSTACLES
from drone_sim.physics.models.contact.wheels import WHEEL_SUPPORT, WHEELS
from drone_sim.physics.models.control.attitude import ATTITUDE_CONTROL
from drone_sim.physics.models.control.flight_controller import FLIGHT_CONTROLLER
from drone_sim.physics.models.control.mixer import MIXER
from drone_sim.physics.models.control.nominal import DISTURBANCE_OBSERVER
from drone_sim.physics.models.control.position import POSITION_CONTROL
from drone_sim.physics.models.control.tilting import STEERING
from drone_sim.physics.models.earth.gravity import TURNING_EARTH
from drone_sim.physics.models.earth.place import PLACE
from drone_sim.physics.models.earth.shape import EARTH_SHAPE
from drone_sim.physics.models.estimates import ESTIMATES
from drone_sim.physics.models.motion.accelerations import ACCELERATIONS
from drone_sim.physics.models.motion.handover import HAND_OVER, NOTE_START, TAKE_BACK
from drone_sim.physics.models.motion.integrate import INTEGRATE
from drone_sim.physics.models.motion.propagate import PROPAGATE
from drone_sim.physics.models.motion.report import REPORT
from drone_sim.physics.models.rotor.airflow import (
    AXIAL_FADE,
    COAXIAL_LOSS,
    ROTOR_AERODYNAMICS,
)
from drone_sim.physics.models.rotor.battery import BATTERY, BROWNOUT
from drone_sim.physics.models.rotor.dc_motor import DC_MOTOR
from drone_sim.physics.models.rotor.esc import DELAY_COMMANDS, RESTORE_COMMANDS, THROTTLE
from drone_sim.physics.models.rotor.motors import LOGGED_SPEEDS, MOTOR_LAG, MOTOR_LIMITS
from drone_sim.physics.models.rotor.propeller import PROPELLER
from drone_sim.physics.models.rotor.propeller_table import PROPELLER_TABLE
from drone_sim.physics.models.rotor.rotor_inertia import ROTOR_INERTIA, ROTOR_MOMENTUM
from drone_sim.physics.models.rotor.thrust import THRUST
from drone_sim.physics.models.wake.downwash import DOWNWASH, WAKE_SOURCE
from drone_sim.physics.models.wake.ground_effect import (
    GROUND_EFFECT,
    STATED_GROUND_EFFECT,
    SURFACES_BELOW,
)
from drone_sim.physics.sensors.airspeed import AIRSPEED
from drone_sim.physics.sensors.barometer import BAROMETER
from drone_sim.physics.sensors.delivery import delivery_model
from drone_sim.physics.sensors.densities import RANDOM_WALKS
from drone_sim.physics.sensors.drift import DRIFT
from drone_sim.physics.sensors.gnss import GNSS
from drone_sim.physics.sensors.imu import IMU
from drone_sim.physics.sensors.magnetometer import MAGNETOMETER
from drone_sim.physics.sensors.motion_capture import MOTION_CAPTURE
from drone_sim.physics.sensors.optical_flow import FLOW_BEAMS, OPTICAL_FLOW
from drone_sim.physics.sensors.optics import OPTICS, TRAILS
from drone_sim.physics.sensors.range_finder import BEAMS, RANGE_FINDER
from drone_sim.physics.sensors.vibration import VIBRATION

FLIGHT_CONTROL = (DISTURBANCE_OBSERVER, POSITION_CONTROL, ATTITUDE_CONTROL, MIXER, STEERING)
LINKAGE = (SERVOS, HINGES, ROTOR_MOUNTS, SURFACE_MOUNTS)
ROLLING = (WHEEL_OBSTACLES, WHEELS)
# The PyBullet engine runs the second group in place of the first.
INTEGRATION = (INTEGRATE, PROPAGATE, *ROLLING, OBSTACLES, GROUND, TOUCHES)
HANDOVER = (NOTE_START, HAND_OVER, TAKE_BACK)
STANDARD_SENSORS = (IMU, MAGNETOMETER, BAROMETER, GNSS, RANGE_FINDER, AIRSPEED, MOTION_CAPTURE,
                    OPTICAL_FLOW)
CONTACT = (*ROLLING, OBSTACLES, GROUND, TOUCHES, WHEEL_SUPPORT, SURVEY, SURFACES_BELOW)


def sensing_order(sensors: Sequence[Model]) -> tuple[Model, ...]:
    mounts = sensor_mounts_model([model.parts[0] for model in (*sensors, OPTICS)])
    return (mounts, DRIFT, RANDOM_WALKS, VIBRATION, BEAMS, FLOW_BEAMS, *sensors,
            *map(delivery_model, sensors), TRAILS)


def order_with(
    forces: Sequence[Model], after_step: Sequence[Model], sensing: Sequence[Model],
) -> tuple[Model, ...]:
    """The first two are users' models."""
    return (
        MASS_BALANCE,  # Its write rule moves the centre of mass, so it comes before the ground's.
        ESTIMATES,  # The rules after this one see what follows from a write.
        EARTH_SHAPE,  # The air goes by the height that it finds.
        ATMOSPHERE,
        WIND,
        *FLIGHT_CONTROL,
        ROTOR_MOMENTUM,  # before the speeds or the axes can change
        DELAY_COMMANDS,
        FORMULA_UPDATE,  # after the commands, and before the parts that it drives
        WIND_UP,
        *LINKAGE,
        DC_MOTOR,
        BROWNOUT,
        MOTOR_LIMITS,
        DRIVEN_ROTORS,
        RESTORE_COMMANDS,
        MOTOR_LAG,
        FORMULA_START,
        THRUST,  # the first force: it overwrites the sum, and the others add to it
        ROTOR_INERTIA,  # changes the body rate, so before all that read it
        PROPELLER,
        PROPELLER_TABLE,
        AXIAL_FADE,
        COAXIAL_LOSS,
        ROTOR_AERODYNAMICS,
        STATED_GROUND_EFFECT,
        GROUND_EFFECT,
        INTERFERENCE,
        WINGS,
        LIFT_DRAG,
        FUSELAGES,
        BODY_DRAG,
        BODY_DAMPING,
        DOWNWASH,
        EXTERNAL,
        PUSH,
        BUOYANCY,
        FORMULA_FORCES,
        *forces,
        AERODYNAMICS,  # the last force, since it reads their sum
        ACCELERATIONS,  # after every force
        TURNING_EARTH,
        SLUNG_LOAD,  # Its tension follows from those accelerations, and adds to them.
        INTEGRATE,
        PROPAGATE,
        *ROLLING,  # These and the next two correct the motion that it would have had in the air.
        OBSTACLES,
        GROUND,
        CABLE_IMPULSES,  # after contact, since a vehicle that stands does not give way
        TOUCHES,
        WHEEL_SUPPORT,
        SURVEY,  # from here on, the models see the step's final state
        SURFACES_BELOW,
        TURBULENCE,
        WAKE_SOURCE,
        BATTERY,
        *after_step,
        *sensing,
        AIR_DATA,
        PLACE,
        FORMULA_VALUES,
        REPORT,
        *HANDOVER,  # These have no phases. They run where an engine or a replay puts them.
        LOGGED_SPEEDS,
        THROTTLE,  # These never run.
        FLIGHT_CONTROLLER,
        CROWD,
        OPTICS,
        LIGHT,
        STALL,
    )
