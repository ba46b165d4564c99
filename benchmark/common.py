"""What the benchmarks share."""

import platform
import re
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def print_machine(*packages: str) -> None:
    cpu_info = Path('/proc/cpuinfo')
    name = re.search(r'model name\s*: (.*)', cpu_info.read_text()) if cpu_info.exists() else None
    print(f'{name[1] if name else platform.machine()}; Python {platform.python_version()}; '
          + '; '.join(f'{package} {version(package)}' for package in packages) + '\n', flush=True)


def print_row(*cells: str) -> None:
    print('| ' + ' | '.join(cells) + ' |', flush=True)


def print_head(*cells: str) -> None:
    print_row(*cells)
    print_row(*['---'] * len(cells))
