"""The live view's charts, read back from their SVG."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from drone_sim.display.live.chart import chart


def drawn(times, values, title='a'):
    text = chart(title, np.array(times, float), np.array(values, float))
    return ElementTree.fromstring(f'<div>{text}</div>')


def ticks(svg, kind, coordinate):
    """The labels' numbers, and their places."""
    return np.array([(float(label.text.split()[0]), float(label.get(coordinate)))
                     for label in svg.findall(f'.//text[@class="{kind}"]')]).T


def stretches(svg):
    path = svg.find('.//path[@class="line"]').get('d')
    return [np.array(re.findall(r'([\d.]+) ([\d.]+)', part), float)
            for part in path.split('M')[1:]]


def readings(svg):
    return [label.text for label in svg.findall('.//g[@class="reading"]/text')]


@pytest.mark.parametrize('seed', range(40))
def test_the_axes_and_the_cursor_give_true_values_however_little_they_change(seed):
    random = np.random.default_rng(seed)
    level = random.choice([-1, 1]) * 10 ** random.uniform(-9, 6)
    values = level * (1 + 10 ** random.uniform(-6, 1) * random.normal(size=30))
    times = random.integers(10_000) + 0.01 * np.arange(30)
    svg = drawn(times, values)
    (line,) = stretches(svg)
    for truth, pixels, axis in ((times, line[:, 0], ticks(svg, 'time', 'x')),
                                (values, line[:, 1], ticks(svg, 'value', 'y'))):
        numbers, places = axis
        assert len(set(numbers)) == len(numbers) >= 2
        read = np.polyval(np.polyfit(places, numbers, 1), pixels)
        assert abs(read - truth).max() < 0.01 * np.ptp(truth)
    at_cursor = np.array([text.split()[::2] for text in readings(svg)], float)
    assert abs(at_cursor[:, 0] - values).max() < 0.005 * np.ptp(values)
    assert abs(at_cursor[:, 1] - times).max() < 1e-6


@pytest.mark.parametrize('value', [0, 1, -3e-8, 101_325])
def test_a_first_sample_is_a_dot_and_no_time_is_negative(value):
    svg = drawn([0], [value])
    assert len(stretches(svg)) == 1 and ticks(svg, 'time', 'x')[0].min() == 0
    assert readings(svg) == [f'{value:g} at 0 s']


@pytest.mark.parametrize('unknown', [np.nan, np.inf, -1e308])
def test_an_unknown_value_leaves_a_gap(unknown):
    svg = drawn(range(6), [1, 2, unknown, 3, 4, 5])
    assert [len(line) for line in stretches(svg)] == [2, 3]
    assert readings(drawn([0, 1], [unknown, unknown])) == []


def test_a_title_stays_text():
    title = '<img src=x> & "a"'
    assert drawn([0], [0], title).find('.//text[@class="title"]').text == title
