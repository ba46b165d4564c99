"""ArduPilot simulates the barometer and the compass itself, and has to be told of their errors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import Airspace
from drone_sim.autopilot.ardupilot.link import ArduPilotLink
from drone_sim.autopilot.ardupilot.sensors import sensor_parameters
from drone_sim.simulation.coupling.avionics import Avionics
from support import quad
from support.links import EXACT


def told_and_read(properties, altitude=0):
    """ArduPilot's parameters, and what our own barometer and compass read."""
    vehicle = ArduPilotLink.prepare(quad(EXACT.format(imu='')))[0]
    airspace = Airspace(seed=3)
    handle = airspace.add('a', vehicle, properties=properties)
    airspace.step(4)
    avionics = Avionics(handle, np.eye(3))
    return (sensor_parameters(avionics.sensor_constant, altitude), avionics.pressure(),
            avionics.magnetic_field())


def test_it_gets_the_bias_that_the_seed_has_drawn():
    exact, pressure, field = told_and_read({})
    stddevs = {f'magnetometer.bias_stddev.{axis}': 5e-6 for axis in 'xyz'}
    told, biased_pressure, biased_field = told_and_read({'barometer.bias_stddev': 50, **stddevs})
    assert abs(biased_pressure - pressure) > 1
    assert told['SIM_BARO_GLITCH'] == pytest.approx((pressure - biased_pressure) / 12.013, 1e-3)
    # It subtracts its offsets, which are in milligauss, forward, right and down.
    offsets = [told[f'SIM_MAG1_OFS_{axis}'] - exact[f'SIM_MAG1_OFS_{axis}'] for axis in 'XYZ']
    assert_allclose(offsets, 1e7 * np.subtract(biased_field, field) * (-1, 1, 1), atol=0.01)


@pytest.mark.parametrize(('altitude', 'density'), [(0, 1.225), (4000, 0.81935)])
def test_a_jump_of_pressure_is_a_greater_height_in_thin_air(altitude, density):
    """The densities are those of the U.S. Standard Atmosphere 1976."""
    told = told_and_read({'barometer.jump': -120}, altitude)[0]
    assert told['SIM_BARO_GLITCH'] == pytest.approx(120 / (density * 9.80665), rel=1e-3)


@pytest.mark.parametrize(('kind', 'name'), [('barometer', 'SIM_BARO_DISABLE'),
                                            ('magnetometer', 'SIM_MAG1_FAIL')])
def test_a_sensor_that_is_switched_off_gives_it_nothing(kind, name):
    assert told_and_read({})[0][name] == 0
    assert told_and_read({f'{kind}.rate': 0})[0][name] == 1
