"""Which models are on, and which of them run in each phase."""

from collections.abc import Callable, Collection, Mapping, Sequence

from drone_sim.physics.model import STEP, Model, Phase
from drone_sim.physics.models.contact.collisions import OBSTACLES
from drone_sim.physics.models.motion.integrate import INTEGRATE
from drone_sim.physics.models.motion.report import REPORT
from drone_sim.quantity import Array

Line = tuple[Model, Phase]

# An observation of the motion alone, without the forces.
REPORT_LINES = ((REPORT, Phase.OBSERVE),)


def models_on(
    models: Sequence[Model], is_set: Callable[[str], bool], tables: Mapping[str, Array],
    kept_on: Collection[Model] = (),
) -> list[Model]:
    """Those that run, in their order. `is_set` tells whether a field is anywhere not zero."""
    def is_on(model: Model) -> bool:
        if model.needs and not any(len(tables[name]) for name in model.needs):
            return False
        return not model.switches or model in kept_on or any(map(is_set, model.switches))

    on = list(filter(is_on, models))
    if INTEGRATE in on and not any(model.integrated for model in on):
        on.remove(INTEGRATE)
    return on


def lines_of(models: Sequence[Model], phases: Sequence[Phase]) -> list[Line]:
    return [(model, phase) for phase in phases for model in models if phase in model.phases]


def start_lines(on: Sequence[Model]) -> list[Line]:
    """What has to run after a reset or a write.

    That is nothing, if the models work all out anew on each step or observation.
    """
    return lines_of(on, [Phase.START]) if any(model.needs_start for model in on) else []


def first_contact_line(models: Sequence[Model], on: Sequence[Model]) -> int:
    """In a step, the lines before this one have moved the vehicles in free air."""
    from_contact = models[models.index(OBSTACLES):] if OBSTACLES in models else ()
    later = lines_of([model for model in from_contact if model in on], [Phase.AFTER])
    return len(lines_of(on, STEP)) - len(later)
