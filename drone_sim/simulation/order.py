"""The models, in the order in which they run within each phase, and the tile that they share."""

from dataclasses import replace

from drone_sim.physics.models.accelerations import ACCELERATIONS
from drone_sim.physics.models.body_drag import BODY_DRAG
from drone_sim.physics.models.ground import GROUND
from drone_sim.physics.models.motors import MOTOR_LAG, MOTOR_LIMITS
from drone_sim.physics.models.propagate import PROPAGATE
from drone_sim.physics.models.report import REPORT
from drone_sim.physics.models.thrust import THRUST
from drone_sim.physics.tiles import tile_layout
from drone_sim.vehicle.constants import VEHICLE_CONSTANTS
from drone_sim.vehicle.rotor import ROTOR_CONSTANTS

MODELS = (
    MOTOR_LIMITS,
    MOTOR_LAG,
    THRUST,  # the first force: it overwrites the sum, and the others add to it
    BODY_DRAG,
    ACCELERATIONS,  # after every force
    PROPAGATE,
    GROUND,  # corrects the motion that the step would have had in the air
    REPORT,
)

QUANTITIES = (
    *(quantity for model in MODELS for quantity in model.quantities),
    *VEHICLE_CONSTANTS,
    *(replace(constant, name=f'rotor.{constant.name}') for constant in ROTOR_CONSTANTS),
)

LAYOUT = tile_layout({
    **{name: rows for model in MODELS for name, rows in (*model.state.items(),
                                                         *model.outputs.items())},
    **{quantity.field: quantity.size for quantity in QUANTITIES},
})
