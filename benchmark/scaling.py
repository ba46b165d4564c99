"""How time and memory grow with the count and fall with threads."""

from common import best_rates, figure, machine, python, table, write_section
from flights import flight

COUNTS = (1, 2, 8, 10, 32, 33, 65, 512, 4096, 40_960, 409_600)
PEAK = """
from flights import flight
def peak(): return int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])
flight(1, 1, 1)()
before = peak()
flight({}, 100, 1, reads=False)()
print(peak() - before)
"""


def counts() -> str:
    rows = []
    for count in COUNTS:
        calls = max(1, 40_000 // max(count, 8))
        rates = best_rates({'bulk': flight(count, 100, max(1, calls // 10), reads=False),
                            'single': flight(count, 1, 3 * calls, reads=False)}, 5)
        memory = ''
        if count >= 4096:  # Fewer are lost in the noise.
            memory = figure(1.024 * int(python('-c', PEAK.format(count))) / count)
        rows.append((f'{count:,}', figure(1e9 / rates['bulk']),
                     figure(1e6 * count / rates['single']), memory))
    return table(['Vehicles', 'ns per vehicle-step, 100 steps per call', 'µs per call of one step',
                  'Added peak memory, kB per vehicle'], rows)


def threads() -> str:
    rates = best_rates({str(count): flight(4096, 1000, 2, threads=count) for count in (1, 2)})
    return (f'On two threads, 4096 vehicles take {figure(rates["2"])} steps a second, which is '
            f'{rates["2"] / rates["1"]:.2f} times the rate on one.')


if __name__ == '__main__':
    write_section('scaling', counts(), threads(), machine())
