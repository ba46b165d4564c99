"""What the benchmarks share: timing, and writing a section of the docs."""

import os
import platform
import re
import sys
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / 'docs' / 'benchmarks.md'

Round = Callable[[], int]  # It returns the vehicle-steps that it took.


def best_rates(rounds: dict[str, Round], count: int = 7) -> dict[str, float]:
    """Each runs in turn, several times, and its best round counts, since noise only slows one."""
    rates = dict.fromkeys(rounds, 0.0)
    for number in range(count + 1):
        print(f'round {number} of {count}', end='\r', file=sys.stderr, flush=True)
        for name, run in rounds.items():
            start = time.perf_counter()
            work = run()
            if number:  # The first compiles.
                rates[name] = max(rates[name], work / (time.perf_counter() - start))
    return rates


def machine(*packages: str) -> str:
    cpu_info = Path('/proc/cpuinfo').read_text()
    name = re.search(r'model name\s*: (.*)', cpu_info)
    return (f'{name[1] if name else platform.machine()}, {os.cpu_count()} cores, '
            f'{"with" if "avx512f" in cpu_info else "without"} AVX-512. '
            f'Python {platform.python_version()}, '
            + ', '.join(f'{package} {version(package)}' for package in packages) + '.')


def figure(number: float) -> str:
    return f'{float(f"{number:.3g}"):,.10g}'


def table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return '\n'.join(f'| {" | ".join(cells)} |' for cells in (head, ['---'] * len(head), *rows))


def write_section(name: str, *paragraphs: str, page: Path = PAGE) -> None:
    """Print them, and put them between the page's two marks of this name."""
    text, mark = '\n\n'.join(paragraphs), f'<!-- {name} -->\n'
    before, _, after = page.read_text('utf-8').split(mark)
    page.write_text(f'{before}{mark}{text}\n{mark}{after}', 'utf-8')
    print(text, end='\n\n', flush=True)
