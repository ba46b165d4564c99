"""For kernel code that steps a batch itself, and reads and writes properties between the steps."""

from collections.abc import Callable, Collection, Iterable

from drone_sim.kernel.lanes import WIDTH
from drone_sim.kernel.native import accesses
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.models.motion import report
from drone_sim.simulation.batch import Batch


def place_of(batch: Batch, name: str) -> int:
    """Where `row_at` finds a property. The time and the attitude have no place."""
    location = batch.catalogue[name]
    if location.from_state:
        first = getattr(report, location.quantity.name.upper()).start
        return batch.tiles.place('report', first + location.within[0])
    return batch.tiles.place(location.quantity.field, *location.within)


def is_direct(batch: Batch, name: str) -> bool:
    """Whether a property may be written at its place, with nothing else to be done."""
    field = batch.catalogue[name].quantity.field
    for model in batch.models.added:
        is_ruled = any(field in rule.fields for rule in model.rules)
        if is_ruled or field in _derived_from(model, batch):
            return False
    return field in batch.models.direct_fields


def _derived_from(model: Model, batch: Batch) -> Collection[str]:
    return accesses(model.derive, batch.tiles.layout).reads if model.derive else ()


class DirectStepper:
    """Calls `function(tiles, step, observe, *arguments)`, with the programs that are current.

    The observation brings the properties in `read` up to date. Those in `written` are direct.
    """

    def __init__(
        self, batch: Batch, read: Collection[str], written: Iterable[str],
        function: Callable[..., int], *examples: object,
    ) -> None:
        self._batch, self._executive = batch, batch.executive
        for name in read:
            batch.keep_current(batch.catalogue[name])
        # These are only right after the force models have run on the present state.
        from_forces = {'specific_force'} | {
            quantity.name for model in batch.models.ordered if Phase.OBSERVE in model.phases
            for quantity in model.quantities if quantity.valid is None}
        self._with_forces = any(batch.catalogue[name].quantity.name in from_forces
                                for name in read)
        fields = {batch.catalogue[name].quantity.field for name in written}
        # Their models have to run, so that the fields can be written at any time.
        self._executive.keep_on(model for model in batch.models.ordered
                                if fields & {*model.switches, *_derived_from(model, batch)})
        batch.tiles.separate(fields)
        self._function = self._executive.bind(
            function, *self._executive.programs(self._with_forces), *examples)

    def __call__(self, *arguments: object) -> int:
        result = self._function(*self._executive.programs(self._with_forces), *arguments)
        self._executive.forget_state()
        return result

    def expect(self, steps: int) -> None:
        """Say how many steps are to come, since many repay specialised code."""
        self._executive.specialiser.count(steps)

    def step_count(self, vehicle: int) -> int:
        """Since its reset."""
        return int(self._batch.tiles.value('step_count', vehicle))

    def latest_step(self) -> int:
        """A tile whose vehicles were all done may have stopped before it."""
        return max(map(self.step_count, range(0, self._batch.count, WIDTH)))

    def restart_clocks(self) -> None:
        self._batch.tiles.write('step_count', 0)
