"""PX4's own `x500` file, in Gazebo and here. It is skipped where either is missing."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import best_rates, figure, machine, table, use_one_core, write_section
from flights import flight

STEPS, ROUNDS = 30_000, 3
# Without gravity and ground it needs no commands and meets nothing, which is Gazebo's best case.
WORLD = """<sdf version="1.9"><world name="empty">
  <physics name="1ms" type="ignored">
    <max_step_size>0.001</max_step_size><real_time_factor>0</real_time_factor>
  </physics>
  <gravity>0 0 0</gravity>
  <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
  <include><uri>model://x500</uri><pose>0 0 500 0 0 0</pose></include>
</world></sdf>"""
# Gazebo listens on every interface, so it gets a network of its own.
ALONE = ('unshare', '--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', '-')


def seconds_in_gazebo(folder: Path, steps: int) -> float:
    start = time.perf_counter()
    done = subprocess.run(
        [*ALONE, 'gz', 'sim', '-s', '-r', '--iterations', str(steps), folder / 'world.sdf'],
        env=os.environ | {'GZ_SIM_RESOURCE_PATH': str(folder), 'GZ_IP': '127.0.0.1',
                          'HOME': str(folder)},
        capture_output=True, text=True)
    # The file also names a plugin of PX4's for failing motors, which may be missing.
    if done.returncode or re.search(r'Failed to load (a world|system plugin \[gz)', done.stderr):
        raise RuntimeError(f'Gazebo failed:\n{done.stderr}')
    return time.perf_counter() - start


def main() -> None:
    models = Path(os.environ.get('DRONE_SIM_TEST_DATA', ''), 'descriptions', 'px4_x500')
    if not (shutil.which('gz') and models.is_dir()):
        print("Skipped: this needs gz on the PATH, and PX4's x500 and x500_base in "
              '$DRONE_SIM_TEST_DATA/descriptions/px4_x500.', file=sys.stderr)
        return
    use_one_core()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for model in ('x500', 'x500_base'):
            (folder / model).mkdir()
            # Nothing is drawn, so it needs no meshes.
            (folder / model / 'model.sdf').write_text(re.sub(
                '(?s)<visual .*?</visual>', '', (models / model / 'model.sdf').read_text()))
            (folder / model / 'model.config').write_text(
                f'<model><name>{model}</name><sdf version="1.9">model.sdf</sdf></model>')
        (folder / 'world.sdf').write_text(WORLD)
        short, long = (min(seconds_in_gazebo(folder, steps) for _ in range(ROUNDS))
                       for steps in (1000, 1000 + STEPS))
    theirs = STEPS / (long - short)
    ours = best_rates({'': flight(1, 1, 200_000, models / 'x500' / 'model.sdf')})['']
    version = subprocess.run([*ALONE, 'gz', 'sim', '--versions'], capture_output=True, text=True)
    write_section('gazebo', table(['Case', 'Steps/s', 'Gazebo', 'Ratio'], [
        ("PX4's `x500`", figure(ours), figure(theirs), figure(ours / theirs))]),
        f'{machine()} Gazebo {version.stdout.strip()}.')


if __name__ == '__main__':
    main()
