"""What has to run again when a field changes. The models' own code tells what each reads."""

import functools
from collections.abc import Callable

from drone_sim.kernel.native import accesses
from drone_sim.physics.model import KernelRule, Model, WriteRule
from drone_sim.physics.model_set import ModelSet

Fields = frozenset[str]


class Turn(dict[Fields, 'Turn | None']):
    """The dependent that runs now. Indexed by the fields that it changes, it gives the next turn.

    That is remembered, so a write which is like an earlier one has nothing to work out.
    """

    def __init__(self, number: int, following: Callable[[Fields], 'Turn | None']) -> None:
        self.number, self._following = number, following

    def __missing__(self, changed: Fields) -> 'Turn | None':
        self[changed] = self._following(changed)
        return self[changed]


class Dependencies:
    """The rules of some models in their order, and then the models that derive, a user's last.

    A set of these is a whole number, in which bit n stands for the nth.
    """

    def __init__(self, models: ModelSet) -> None:
        self._layout, rules = models.layout, models.rules
        deriving = [model for model in models.ordered if model.derive]
        self.dependents: list[WriteRule | KernelRule | Model] = [
            *rules, *sorted(deriving, key=lambda model: model.is_added)]
        self.everything = (1 << len(self.dependents)) - 1
        self.derived = _from(len(rules), self.everything)
        self._repeating = sum(1 << number for number, rule in enumerate(rules) if rule.repeats)
        self.readers = functools.cache(self._readers)
        self.first_turn = functools.cache(self._first_turn)
        self._inputs = functools.cache(self._find_inputs)

    def _find_inputs(self, number: int) -> Fields:
        dependent = self.dependents[number]
        if isinstance(dependent, WriteRule):
            return frozenset(dependent.fields)
        if isinstance(dependent, KernelRule):
            return accesses(dependent.apply, self._layout).reads
        assert dependent.derive
        return accesses(dependent.derive, self._layout).reads.union(dependent.switches)

    def _readers(self, field: str, among: int) -> int:
        return sum(1 << number for number in range(len(self.dependents))
                   if among >> number & 1 and field in self._inputs(number))

    def _first_turn(self, due: int, in_round: int = 0) -> Turn | None:
        """Those that repeat finish a round, which has `in_round` left, before they start over."""
        if not due:
            return None
        choice = due & in_round or due
        first = choice & -choice
        number, left = first.bit_length() - 1, 0
        if self._repeating & first:
            left = _from(number + 1, self._repeating)
        return Turn(number, lambda changed: self.first_turn(
            due & ~first | self._due_after(number, changed), left))

    def _due_after(self, number: int, changed: Fields) -> int:
        """Those that have to run once this one has changed these fields."""
        dependent, itself = self.dependents[number], 1 << number
        among = self.derived | _from(number, self.everything)
        if self._repeating & itself:
            among |= self._repeating
        due = 0
        for field in changed:
            due |= self.readers(field, among) & ~itself
        if isinstance(dependent, KernelRule) and not changed.isdisjoint(dependent.fields):
            due |= itself
        return due


def _from(number: int, dependents: int) -> int:
    return dependents >> number << number


dependencies_of = functools.cache(Dependencies)
