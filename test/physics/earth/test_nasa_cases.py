import numpy as np
import pytest

from support import nasa

# In each of these, one simulator is at the spread's edge, and we are just beyond it. Its air is
# denser than ours by up to 2 parts in a million, or its ball's area larger by 0.2.
JUST_OUTSIDE = {
    3: {'yaw', 'pitch', 'roll'}, 8: {'east'}, 9: {'altitude', 'longitude', 'east', 'down'},
    10: {'altitude', 'latitude', 'north', 'down', 'pitch', 'roll'}}


def outside_the_spread(number, properties):
    sim = nasa.started(nasa.CASES[number])
    sim.update(properties)
    sim.step(steps=round(nasa.DURATION_S / sim.dt))
    ends = zip(nasa.COLUMNS, np.round(nasa.figures(sim), 12), nasa.SPREADS[number], strict=True)
    return {name for name, end, (least, greatest) in ends if not least <= end <= greatest}


@pytest.mark.parametrize('number', nasa.CASES)
def test_a_case_ends_within_the_spread_of_nasas_simulators_but_for_the_known_figures(number):
    assert outside_the_spread(number, {}) == JUST_OUTSIDE.get(number, set())


@pytest.mark.parametrize('number', JUST_OUTSIDE)
def test_in_air_that_is_2_millionths_denser_those_are_within_it_too(number):
    assert not outside_the_spread(number, {'atmosphere.pressure_offset': 2e-6 * 101325})
