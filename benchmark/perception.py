"""simulator_node on one core, with a stereo pair and a lidar in the forest. It needs Linux."""

import os
import tempfile
import time
from collections import Counter
from pathlib import Path

from common import machine, table, write_section
from nav_msgs.msg import Odometry
from node import SECONDS, cpu_seconds, listen, session, simulator
from sensor_msgs.msg import Image, PointCloud2

from drone_sim.ros.transport.conversion import to_nanoseconds
from drone_sim.ros.transport.inbox import RELIABLE

DESCRIPTION = """<robot name="a" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find drone_sim)/urdf/f450.urdf.xacro"/>
  <xacro:macro name="eye" params="name y">
    <camera name="${name}" link="base_link" xyz="0.1 ${y} 0" rate="20" width="640" height="480"
            intrinsics="430 430 319.5 239.5" distortion="-0.26 0.08 0 0" max_range="30"
            noise="0.01" pixel_noise="0.01"/>
  </xacro:macro>
  <drone_sim>
    <xacro:eye name="left" y="0.05"/>
    <xacro:eye name="right" y="-0.05"/>
    <lidar name="top" link="base_link" rate="10" columns="1024" rows="16" vertical="-0.26 0.26"
           spin="cw" max_range="30" noise="0.01"/>
  </drone_sim></robot>"""
LEFT, RIGHT, DEPTH = ((Image, f'camera/{topic}')
                      for topic in ('left/color', 'right/color', 'left/depth'))
CLOUD = PointCloud2, 'lidar/top/points'


def run(vehicle: str, *topics: tuple[type, str]) -> tuple[str, str, str]:
    """The real-time factor, the share of a core, and the messages that came in a second."""
    stamps: list[int] = []
    counts: Counter[tuple[type, str]] = Counter()
    command = simulator(vehicle=vehicle, world='forest', initial_position=[0, 0, 2],
                        **{'control.mode': 1})
    with session(['taskset', '-c', str(min(os.sched_getaffinity(0))), *command]) as (
            _, inbox, pid):
        inbox.subscribe(Odometry, 'odom',
                        lambda state: stamps.append(to_nanoseconds(state.header.stamp)), RELIABLE)
        for topic in topics:
            inbox.subscribe(*topic, lambda _, key=topic: counts.update([key]), RELIABLE, raw=True)
        listen(inbox, 300, until=stamps)
        listen(inbox, 4)
        counts.clear()
        first, start, cpu = stamps[-1], time.monotonic(), cpu_seconds(pid)
        listen(inbox, 2 * SECONDS)
        real = time.monotonic() - start
        return (f'{(stamps[-1] - first) / 1e9 / real:.3f}',
                f'{(cpu_seconds(pid) - cpu) / real:.0%}',
                ', '.join(f'{counts[topic] / real:.1f}' for topic in topics))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, 'a.urdf.xacro')
        path.write_text(DESCRIPTION)
        rows = [('No camera or lidar', *run('f450')),
                ('All three, with no subscriber', *run(str(path))),
                ('Depth and points', *run(str(path), DEPTH, CLOUD)),
                ('Both colour images and points', *run(str(path), LEFT, RIGHT, CLOUD))]
    write_section('perception', table(
        ['Case', 'Real-time factor', 'Share of a core', 'Messages received per second'], rows),
        machine('rclpy'))


if __name__ == '__main__':
    main()
