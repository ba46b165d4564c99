import functools
import time

import pytest
from std_msgs.msg import Int32

from drone_sim.ros.transport.inbox import RELIABLE, STREAM, Inbox
from drone_sim.ros.transport.resending import Resending


class Stream:
    """A topic whose first message has come. Only its inbox takes messages, and not the probe."""

    def __init__(self, probe, qos):
        self.node, self.inbox, self.got = probe.node, Inbox(probe.node), []
        subscribe = functools.partial(self.inbox.subscribe, Int32, 'numbers',
                                      lambda message: self.got.append(message.data))
        self.best_effort = Resending(probe.node, subscribe).best_effort
        self.publisher = probe.node.create_publisher(Int32, 'numbers', qos)
        self.until(lambda: self.node.count_publishers('numbers'))
        self.until(self.publisher.get_subscription_count)
        self.send(0)
        self.until(lambda: self.got)

    def send(self, number):
        self.publisher.publish(Int32(data=number))

    def lose_one(self):
        while not self.best_effort.handle.take_message(Int32, False):
            time.sleep(0.01)

    def until(self, condition):
        for _ in range(1000):
            if condition():
                return
            self.inbox.deliver(0.02)
        pytest.fail(f'It got only {self.got}.')


@pytest.fixture
def reliable(probe):
    stream = Stream(probe, RELIABLE)
    stream.until(lambda: stream.publisher.get_subscription_count() == 2)
    return stream


def test_a_message_that_best_effort_loses_still_comes(reliable):
    for number in (1, 2):
        reliable.send(number)
        reliable.lose_one()
    reliable.until(lambda: len(reliable.got) == 3)
    assert reliable.got == [0, 1, 2]


def test_each_message_comes_once(reliable):
    for number in range(1, 20):
        reliable.send(number)
        reliable.until(lambda number=number: number in reliable.got)
    reliable.inbox.deliver(0.1)
    assert reliable.got == [*range(20)]


def test_a_best_effort_publisher_meets_no_subscription_that_it_cannot_serve(probe):
    stream = Stream(probe, STREAM)
    stream.send(1)
    stream.until(lambda: stream.got == [0, 1])
    assert [subscription.topic_name for subscription in probe.node.subscriptions] == ['/numbers']
