"""What trim and the linear model do about the states and the drives of formulas."""

from drone_sim.physics.formulas.fields import DRIVEN_ROTORS, MEMORY
from drone_sim.physics.model import STAGES, Phase
from drone_sim.physics.models.airframe.servos import SERVOS, WIND_UP
from drone_sim.physics.models.rotor.motors import MOTOR_LAG, MOTOR_LIMITS
from drone_sim.physics.selection import lines_of
from drone_sim.simulation.batch import Batch

# A shorter step would drown a difference in rounding, and a longer one would move the vehicle.
SETTLING_STEP_S = 1e-5
_SETTLING_STEPS = 5
_ACTUATORS = (SERVOS, WIND_UP, MOTOR_LIMITS, DRIVEN_ROTORS, MOTOR_LAG)


def settle_differences(batch: Batch) -> None:
    """Take a few short steps in free air, with the rotors and the servos held.

    A state that is a difference over one step, as the angle of attack's rate is, then has its
    value. A filter has had no time to move.
    """
    models = [model for model in batch.models.ordered if model not in _ACTUATORS]
    step = batch.executive.schedule(lines_of(models, [Phase.BEFORE, *STAGES]))
    for _ in range(_SETTLING_STEPS):
        step()
    batch.executive.forget_state()


def offset_drives(batch: Batch) -> None:
    """Take from each servo's command what a drive will add, so that the servo stays put."""
    if not (batch.vehicle.formulas.drives and batch.vehicle.servos):
        return
    tiles, memories = batch.tiles, batch.tiles.read(MEMORY.field)
    batch.executive.schedule([(batch.models.formula_update, Phase.BEFORE)])()
    if memories.size:
        tiles.write(MEMORY.field, memories)
    tiles.write('servo.command', tiles.read('servo.command') - tiles.read('servo.driven'))
    batch.settle()
