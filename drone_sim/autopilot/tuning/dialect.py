"""What a firmware's parameters are for, by their names, and whose value holds for each."""

import collections
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from drone_sim.autopilot.options import Options, Setup
from drone_sim.autopilot.parameters import Renamed
from drone_sim.autopilot.readings.inventory import KINDS

_MOST_NAMES_TOLD = 12


@dataclass(frozen=True)
class Dialect:
    renamed: Renamed
    gains: str  # a pattern for the whole names of gains and their filters
    # Patterns for the starts of the names that describe a board, its wiring or its calibration.
    hardware: Collection[str]
    # Those that are above 0 where a real vehicle has a device, and the kind of its readings.
    devices: Mapping[str, str]
    no_gimbal: tuple[str, float]  # the setting that leaves a gimbal's servos to the user
    without_gnss: tuple[str, Collection[float]]  # a parameter, and its values for such flight
    # Like the devices, but on by default, so that they tell nothing in a saved file.
    named_devices: Mapping[str, str] = field(default_factory=dict)

    def is_hardware(self, name: str) -> bool:
        return bool(re.match('|'.join(self.hardware), name))

    def flies_without_gnss(self, options: Options) -> bool:
        name, values = self.without_gnss
        return float(options.users_parameters.get(name, 'nan')) in values

    def skipped(self, options: Options) -> list[str]:
        """Of a real vehicle's parameters, those that would be wrong for the simulated one."""
        return [name for name in options.saved_parameters if self.is_hardware(name)]

    def kept(self, options: Options) -> dict[str, str]:
        skipped = set(self.skipped(options))
        return {name: text for name, text in options.saved_parameters.items()
                if name not in skipped}

    def merged(self, derived: Mapping[str, float], options: Options) -> dict[str, str]:
        """Ours, then the real vehicle's, and then those that the user names."""
        if options.has_stock_gains:
            derived = {name: value for name, value in derived.items()
                       if not re.fullmatch(self.gains, name)}
        return (self.renamed.merged(derived, self.kept(options))
                | self.renamed.under_all_names(options.parameters))

    def missing_devices(self, setup: Setup) -> list[str]:
        """Those that the user's parameters switch on, and the simulated vehicle lacks."""
        options, kinds = setup.options, setup.readings.kinds
        used = [kind for name, kind in self.devices.items()
                if float(options.users_parameters.get(name, 0)) > 0]
        used += [kind for name, kind in self.named_devices.items()
                 if float(options.parameters.get(name, 0)) > 0]
        return [KINDS[kind] for kind in dict.fromkeys(used) if kind not in kinds]


def listed(names: Collection[str]) -> str:
    """Many are given by their first word, with their count."""
    if len(names) <= _MOST_NAMES_TOLD:
        return ', '.join(sorted(names))
    groups = collections.defaultdict(list)
    for name in sorted(names):
        groups[re.split(r'[\d_]', name)[0]].append(name)
    return ', '.join(group[0] if len(group) == 1 else f'{len(group)} of {word}*'
                     for word, group in groups.items())
