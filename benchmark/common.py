"""What the benchmarks share: timing, and writing a section of the docs.

With `--quick`, a script takes fewer rounds and only prints. It then counts the processor's time,
so that other programs disturb it less.
"""

import os
import platform
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / 'docs' / 'benchmarks.md'
IS_QUICK = '--quick' in sys.argv

Round = Callable[[], int]  # It returns how much it did, usually in vehicle-steps.


def use_one_core() -> None:
    """This also holds for the processes that it starts."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def clock() -> float:
    return time.process_time() + children_seconds() if IS_QUICK else time.perf_counter()


def timed(action: Callable[[], object]) -> float:
    start = clock()
    action()
    return clock() - start


def best_rates(rounds: Mapping[str, Round], count: int = 7) -> dict[str, float]:
    """Each runs in turn, several times, and its best round counts, since noise only slows one."""
    count = min(count, 3) if IS_QUICK else count
    rates = dict.fromkeys(rounds, 0.0)
    for number in range(count + 1):
        print(f'round {number} of {count}', end='\r', file=sys.stderr, flush=True)
        for name, run in rounds.items():
            start = clock()
            work = run()
            if number:  # The first compiles.
                rates[name] = max(rates[name], work / (clock() - start))
    return rates


def python(*words: str, **variables: str) -> str:
    """What a new process prints. It can import the benchmarks."""
    return subprocess.check_output([sys.executable, *words], text=True, cwd=ROOT / 'benchmark',
                                   env=os.environ | variables)


def machine(*peers: str) -> str:
    cpu_info = Path('/proc/cpuinfo').read_text()
    name = re.search(r'model name\s*: (.*)', cpu_info)
    versions = ', '.join(f'{name} {version(name)}' for name in ('llvmlite', 'numpy', *peers))
    return (f'{name[1] if name else platform.machine()}, {os.cpu_count()} cores, '
            f'{"with" if "avx512f" in cpu_info else "without"} AVX-512. '
            f'Python {platform.python_version()}, {versions}.')


def figure(number: float) -> str:
    return f'{float(f"{number:.3g}"):,.10g}'


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return '\n'.join(f'| {" | ".join(cells)} |' for cells in (head, ['---'] * len(head), *rows))


def comparison(cases: Iterable[tuple[str, float, str, float]],
               unit: str = 'Vehicle-steps/s') -> str:
    """A table. Each case has its label, our rate, what it stands beside, and the rate of that."""
    return table(['Case', unit, 'Beside', 'Its rate', 'Ratio'], [
        (label, figure(ours), peer, figure(theirs), figure(ours / theirs))
        for label, ours, peer, theirs in cases])


def write_section(name: str, *paragraphs: str, page: Path = PAGE) -> None:
    """Print them, and put them between the page's two marks of this name."""
    text, mark = '\n\n'.join(paragraphs), f'<!-- {name} -->\n'
    print(text, end='\n\n', flush=True)
    if not IS_QUICK:
        before, _, after = page.read_text('utf-8').split(mark)
        page.write_text(f'{before}{mark}{text}\n{mark}{after}', 'utf-8')
