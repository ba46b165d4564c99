"""What moves the vehicles on. One engine may serve several batches, of different vehicles."""

from collections.abc import Sequence

from drone_sim.physics.tiles import Chosen
from drone_sim.simulation.executive import Executive
from drone_sim.simulation.shared_air import SharedAir


class Engine:
    """The native one, in which the executives do all of the work."""

    def __init__(self, executives: Sequence[Executive], shared_air: bool) -> None:
        self._executives = executives
        self._air = SharedAir(executives) if shared_air else None
        # Takes the steps, and returns how many vehicles have diverged.
        self.advance = self._advance_in_shared_air if shared_air else self._integrate
        if type(self) is Engine and len(executives) == 1 and not shared_air:
            self.advance = executives[0].advance  # A call less counts, for a lone vehicle.

    def take_up_changes(self, executive: Executive) -> None:
        """After a reset or a changed property."""
        executive.start()
        if self._air:
            self._air.blow()
            executive.start()  # so that the first samples feel the wakes

    def note_placed(self, executive: Executive, chosen: Chosen) -> None:
        """These vehicles were put somewhere. They may be raised out of what is there."""

    def note_restored(self) -> None:
        """Every field was written from a snapshot."""

    def _integrate(self, steps: int) -> int:
        return sum([executive.advance(steps) for executive in self._executives])

    def _advance_in_shared_air(self, steps: int) -> int:
        assert self._air
        diverged = 0
        for _ in range(steps):
            diverged = self._integrate(1)
            self._air.blow()
        return diverged
