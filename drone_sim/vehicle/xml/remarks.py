"""What a reader has to say about a description that it can still use."""

import itertools
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from xml.etree import ElementTree

_MOST = 8  # names in one message


@dataclass(frozen=True)
class Remarks:
    warnings: list[str] = field(default_factory=list)  # the flight may not be what was meant
    notes: list[str] = field(default_factory=list)  # what was assumed or left out, to no harm
    # The top element of each file that is used. What stays unread in them gets a warning.
    files: list[ElementTree.Element] = field(default_factory=list)
    _gathered: dict[str, tuple[int, dict[str, None]]] = field(default_factory=dict)

    def warn_of(self, warning: str, names: Collection[object]) -> None:
        """If there are any. They take the place of {} in the warning."""
        if names:
            self.warnings.append(warning.replace('{}', listing(names)))

    def gather(self, warning: str, name: str, separator: str = ', ') -> None:
        """Warn once of all that are alike. Their names take the place of {} in the warning."""
        if warning not in self._gathered:
            self._gathered[warning] = len(self.warnings), {}
            self.warnings.append('')
        index, names = self._gathered[warning]
        names[name] = None
        self.warnings[index] = warning.replace('{}', _listed(names, _MOST, separator))


def listing(names: Iterable[object], most: int = _MOST, separator: str = ', ') -> str:
    return _listed(dict.fromkeys(map(str, names)), most, separator)


def _listed(names: Collection[str], most: int, separator: str) -> str:
    shown = separator.join(itertools.islice(names, most))
    return f'{shown} and {len(names) - most} more' if len(names) > most else shown
