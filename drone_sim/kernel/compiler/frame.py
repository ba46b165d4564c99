"""One call that is being translated: its variables, and how they go along the paths through it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import TypeVar

from drone_sim.errors import suggest
from drone_sim.kernel.compiler.code import Code, Phi
from drone_sim.kernel.compiler.values import (
    Anything,
    Number,
    Refusal,
    from_outside,
    is_same,
    map_numbers,
    merged_kind,
)
from drone_sim.kernel.fingerprint import MISSING, is_ours, named_by
from drone_sim.kernel.layout import Row

# Not a name that Python allows. It holds the value of a return or of a choice, up to the meeting.
RESULT = '<result>'

_Key = TypeVar('_Key')


@dataclass(frozen=True)
class Path:
    """It has jumped to a block that is only written when it is known where the path leads."""

    label: str
    variables: dict[str, Anything]
    known: dict[Row, Number]


@dataclass(frozen=True)
class Loop:
    breaks: list[Path] = field(default_factory=list)
    continues: list[Path] = field(default_factory=list)


@dataclass
class Frame:
    """A variable that has no use after paths have met holds the Refusal that says why."""

    code: Code
    function: FunctionType
    variables: dict[str, Anything]
    # Translates a call: it is given this frame, the function, its arguments and its keywords.
    call: Callable[['Frame', Anything, Sequence[Anything], Mapping[str, Anything]], Anything]
    callers: tuple[FunctionType, ...]
    returns: list[Path] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)
    # In a user's loop over lanes, the length of `loops` there.
    lanes_depth: int = 0

    @property
    def is_users(self) -> bool:
        """A user's function is checked more closely than the package's own."""
        return not is_ours(self.function)

    def look_up(self, name: str) -> Anything:
        if name not in self.variables:
            return from_outside(self.look_outside(name))
        if isinstance(self.variables[name], Refusal):
            raise Refusal(f'{name} has no one value here. {self.variables[name]}')
        return self.variables[name]

    def look_outside(self, name: str) -> object:
        if name in self.function.__code__.co_varnames:
            raise Refusal(f'{name} may have no value here. Give it one before the if or the loop.')
        thing = named_by(self.function, name)
        if thing is not MISSING:
            return thing
        if name == 'i':
            raise Refusal('i is not defined. Put this inside "for i in lanes(tile):".')
        remedy = suggest(name, [*self.variables, *self.function.__globals__])
        raise Refusal(f'{name} is not defined. {remedy} Otherwise import it.')

    def leave(self) -> Path:
        path = Path(self.code.new_label(), self.variables, self.code.known)
        self.code.jump(path.label)
        return path

    def fork(self, condition: Number) -> tuple[Path, Path]:
        """The paths on which it holds, and on which it does not."""
        yes, no = self.code.branch(condition)
        return (Path(yes, dict(self.variables), dict(self.code.known)),
                Path(no, self.variables, self.code.known))

    def resume(self, *paths: Path) -> bool:
        """Go on where these paths meet. Return False if there are none."""
        if len(paths) == 1:
            self.code.start(paths[0].label)
            self.variables, self.code.known = paths[0].variables, paths[0].known
        elif paths:
            phis: list[Phi] = []
            self.variables = self._merged([path.variables for path in paths], phis)
            self.code.known = self._merged([path.known for path in paths], phis)
            self.code.join([path.label for path in paths], phis)
        return bool(paths)

    def take_result(self) -> Anything:
        result = self.variables.pop(RESULT)
        if isinstance(result, Refusal):
            raise result
        return result

    def _merged(self, scopes: list[dict[_Key, Anything]], phis: list[Phi]) -> dict[_Key, Anything]:
        def merge(*numbers: Number) -> Number:
            if all(is_same(number, numbers[0]) for number in numbers):
                return numbers[0]
            phis.append((self.code.new_value(merged_kind(*numbers)), numbers))
            return phis[-1][0]

        merged = {}
        for key, first in scopes[0].items():
            things = [scope[key] for scope in scopes if key in scope]
            if len(things) < len(scopes):
                continue
            try:
                is_unchanged = all(thing is first for thing in things)
                merged[key] = first if is_unchanged else map_numbers(merge, *things)
            except Refusal as refusal:
                merged[key] = refusal
        return merged
