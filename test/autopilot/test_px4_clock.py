"""PX4's clock, by which its own ROS 2 topics are stamped."""

from support.links import Px4, Rig


def test_it_goes_on_from_the_nodes_clock_as_it_was_when_px4_connected():
    with Rig() as rig:
        rig.open('px4')
        rig.link.clock_ns = lambda: 53_808_000_000
        peer = Px4(rig)
        first = peer.exchange().time_usec
        rig.link.clock_ns = lambda: 0
        second = peer.exchange([0.5] * 4).time_usec
    assert (first, second) == (53_812_000, 53_816_000)
