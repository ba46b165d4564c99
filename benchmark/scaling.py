"""How time and memory grow with the count and fall with threads; and start-up."""

import os
import subprocess
import sys
import tempfile
import time

from common import ROOT, best_rates, figure, machine, table, write_section
from flights import flight

COUNTS = (1, 2, 8, 10, 32, 33, 65, 512, 4096, 40_960, 409_600)
PEAK = """
from flights import flight
def peak(): return int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])
flight(1, 1, 1, is_warm=False)
before = peak()
flight({}, 100, 1, is_warm=False)()
print((peak() - before) / 1024)
"""
FIRST_STEP = 'from flights import *; flight(1, 1, 1{}, is_warm=False)()'


def python(*words: str, **variables: str) -> tuple[float, bytes]:
    start = time.perf_counter()
    output = subprocess.run([sys.executable, *words], check=True, capture_output=True,
                            cwd=ROOT / 'benchmark', env=os.environ | variables).stdout
    return time.perf_counter() - start, output


def counts() -> str:
    rows = []
    for count in COUNTS:
        calls = max(1, 40_000 // max(count, 8))
        rates = best_rates({'bulk': flight(count, 100, max(1, calls // 10)),
                            'single': flight(count, 1, 3 * calls)}, 5)
        megabytes = float(python('-c', PEAK.format(count))[1]) if count >= 4096 else 0
        rows.append((f'{count:,}', figure(1e9 / rates['bulk']),
                     figure(1e6 * count / rates['single']),
                     figure(megabytes * 2**20 / 1000 / count) * (megabytes > 0)))
    return table(['Vehicles', 'ns per vehicle-step, 100 steps per call', 'µs per call of one step',
                  'Added peak memory, kB per vehicle'], rows)


def threads() -> str:
    rates = best_rates({str(count): flight(4096, 1000, 2, threads=count) for count in (1, 2)})
    return (f'On two threads, 4096 vehicles take {figure(rates["2"])} steps a second, which is '
            f'{rates["2"] / rates["1"]:.2f} times the rate on one.')


def starts() -> str:
    rows = [(f'`drone-sim {words}`',
             min(python('-m', 'drone_sim', *words.split())[0] for _ in range(5)))
            for words in ('--help', 'info f450')]
    for label, options in (('`f450`', ''), ('every model and sensor', ', EQUIPPED')):
        with tempfile.TemporaryDirectory() as cache:
            rows += [(f'To the first step of {label}, {when}',
                      python('-c', FIRST_STEP.format(options), DRONE_SIM_CACHE=cache)[0])
                     for when in ('compiling', 'from the cache')]
    with tempfile.TemporaryDirectory() as cache:
        rows.append(('`drone-sim run gust`, compiling the controller and the scenario machine too',
                     python('-m', 'drone_sim', 'run', 'gust', DRONE_SIM_CACHE=cache)[0]))
    return table(['Start', 'Seconds'], [(label, f'{seconds:.2f}') for label, seconds in rows])


if __name__ == '__main__':
    write_section('scaling', counts(), threads(), starts(), machine('numba', 'numpy'))
