"""The models, in the order in which they run within each phase, and the tile that they share."""

from dataclasses import replace

from drone_sim.control.attitude import ATTITUDE_CONTROL
from drone_sim.control.knowledge import KNOWLEDGE
from drone_sim.control.mixer import MIXER
from drone_sim.control.position import POSITION_CONTROL
from drone_sim.physics.models import mass_balance
from drone_sim.physics.models.accelerations import ACCELERATIONS
from drone_sim.physics.models.atmosphere import ATMOSPHERE
from drone_sim.physics.models.battery import BATTERY
from drone_sim.physics.models.body_damping import BODY_DAMPING
from drone_sim.physics.models.body_drag import BODY_DRAG
from drone_sim.physics.models.buoyancy import BUOYANCY
from drone_sim.physics.models.downwash import DOWNWASH, WAKE_SOURCE
from drone_sim.physics.models.external import EXTERNAL, PUSH
from drone_sim.physics.models.ground import GROUND
from drone_sim.physics.models.ground_effect import GROUND_EFFECT
from drone_sim.physics.models.handover import AIM_BEAM, HAND_OVER, NOTE_START, TAKE_BACK
from drone_sim.physics.models.motors import LOGGED_SPEEDS, MOTOR_LAG, MOTOR_LIMITS
from drone_sim.physics.models.propagate import PROPAGATE
from drone_sim.physics.models.report import REPORT
from drone_sim.physics.models.rotor_aerodynamics import ROTOR_AERODYNAMICS
from drone_sim.physics.models.rotor_inertia import ROTOR_INERTIA, ROTOR_MOMENTUM
from drone_sim.physics.models.thrust import THRUST
from drone_sim.physics.models.turbulence import TURBULENCE
from drone_sim.physics.models.wind import WIND
from drone_sim.physics.sensors.barometer import BAROMETER
from drone_sim.physics.sensors.gnss import GNSS
from drone_sim.physics.sensors.imu import IMU
from drone_sim.physics.sensors.magnetometer import MAGNETOMETER
from drone_sim.physics.sensors.range_finder import RANGE_FINDER
from drone_sim.physics.tiles import tile_layout
from drone_sim.vehicle.constants import VEHICLE_CONSTANTS
from drone_sim.vehicle.rotor import ROTOR_CONSTANTS

FLIGHT_CONTROL = (KNOWLEDGE, POSITION_CONTROL, ATTITUDE_CONTROL, MIXER)
# The PyBullet engine runs the second group in place of the first.
INTEGRATION, HANDOVER = (PROPAGATE, GROUND), (NOTE_START, HAND_OVER, TAKE_BACK, AIM_BEAM)

MODELS = (
    ATMOSPHERE,
    WIND,
    *FLIGHT_CONTROL,
    ROTOR_MOMENTUM,  # before the speeds can change
    MOTOR_LIMITS,
    MOTOR_LAG,
    THRUST,  # the first force: it overwrites the sum, and the others add to it
    ROTOR_INERTIA,  # changes the body rate, so before all that read it
    ROTOR_AERODYNAMICS,
    GROUND_EFFECT,
    BODY_DRAG,
    BODY_DAMPING,
    DOWNWASH,
    EXTERNAL,
    PUSH,
    BUOYANCY,
    ACCELERATIONS,  # after every force
    PROPAGATE,
    GROUND,  # corrects the motion that the step would have had in the air
    TURBULENCE,  # from here on, the models see the step's final state
    WAKE_SOURCE,
    BATTERY,
    IMU,
    MAGNETOMETER,
    BAROMETER,
    GNSS,
    RANGE_FINDER,
    REPORT,
    *HANDOVER,  # These have no phases. They run where an engine or a replay puts them.
    LOGGED_SPEEDS,
)

QUANTITIES = (
    *mass_balance.QUANTITIES,
    *(quantity for model in MODELS for quantity in model.quantities),
    *VEHICLE_CONSTANTS,
    *(replace(constant, name=f'rotor.{constant.name}') for constant in ROTOR_CONSTANTS),
)

FIELDS = {
    **{name: rows for model in MODELS for name, rows in (*model.state.items(),
                                                         *model.outputs.items())},
    **{quantity.field: quantity.size for quantity in QUANTITIES},
    **mass_balance.FIELDS,
    'random_key': 1,
}
LAYOUT = tile_layout(FIELDS)
