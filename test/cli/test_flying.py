import os
import pty
import sys

import pytest

from support import need


def test_teleop_flies_from_the_keyboard(request):
    need('tf2_msgs')
    probe = request.getfixturevalue('probe')
    states = probe.simulate({'lockstep': True})
    probe.start('controller_node')
    probe.newer(states, states[0])
    keyboard, terminal = pty.openpty()
    teleop = probe.run([sys.executable, '-m', 'drone_sim', 'teleop', '--max-speed', '1.2'],
                       stdin=terminal)
    probe.until_logged('at 0.00 0.00 0.02')
    os.write(keyboard, b't')
    probe.until(lambda: states[-1].pose.pose.position.z > 0.9)
    os.write(keyboard, b'aa\x1b[D')  # The arrow is no d.
    probe.until(lambda: states[-1].pose.pose.position.y > 1.5)
    assert states[-1].twist.twist.linear.y == pytest.approx(1, abs=0.05)
    os.write(keyboard, b'a' * 8 + b'd')
    probe.until_logged('left 0.7 ')
    assert 'left 1.2 ' in probe.log and 'left 1.5 ' not in probe.log
    os.write(keyboard, b'x')
    assert teleop.wait(30) == 0
