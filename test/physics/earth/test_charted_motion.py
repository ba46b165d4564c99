import pytest
from numpy.testing import assert_allclose

from drone_sim import Airspace
from drone_sim.physics.geodesy import geodetic_from_world
from drone_sim.simulation.coupling.avionics import Avionics
from support import quad


def test_a_firmware_is_told_the_true_altitude_and_the_local_level():
    vehicle = quad('<earth round="true"/>'
                   '<gnss link="body" rate="10" home_latitude="50" home_longitude="10"/>')
    handle = Airspace().add('far', vehicle)
    handle.reset((0, 2e4, 100), velocity=(0, 30, 0))
    position, velocity, orientation, _ = Avionics(
        handle, vehicle.wings.body_from_nose).charted_motion()
    assert_allclose(geodetic_from_world((50, 10, 0), position), [
        handle[f'gnss.{name}'][0] for name in ('latitude', 'longitude', 'altitude')])
    tilt = 2e4 / 6.3731e6  # over the meridian's radius there
    assert (velocity[2], orientation[0]) == pytest.approx((30 * tilt, tilt / 2), rel=1e-4)
