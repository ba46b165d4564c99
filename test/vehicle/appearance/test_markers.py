"""Markers' images, as OpenCV reads them."""

import sys

import numpy as np
import pytest

from drone_sim import InputError
from drone_sim.vehicle.appearance.markers import FAMILIES, codes_of, marker_of
from support import need

cv2 = need('cv2')


@pytest.mark.parametrize('family', FAMILIES)
def test_opencv_finds_the_last_of_each_family_at_its_stated_size(family):
    number = len(codes_of(family)) - 1
    marker = marker_of(family, number)
    dictionary = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, FAMILIES[family]))
    (corners,), numbers, _ = cv2.aruco.ArucoDetector(dictionary).detectMarkers(
        marker.pixels()[..., 0].copy())
    assert numbers.ravel().tolist() == [number]
    # Its corners are the outermost black pixels, clockwise from what it takes for the top left.
    texel_m = marker.material(side=0.4).size[0] / marker.header().width
    from_middle = corners[0] - (marker.header().width - 1) / 2
    expected = np.array([(-0.2, -0.2), (0.2, -0.2), (0.2, 0.2), (-0.2, 0.2)])
    if family.startswith('apriltag'):
        expected = -expected
    assert (from_middle + np.sign(from_middle) / 2) * texel_m == pytest.approx(expected)


def test_without_opencv_the_extra_is_named(monkeypatch):
    codes_of.cache_clear()
    monkeypatch.setitem(sys.modules, 'cv2.aruco', None)
    with pytest.raises(InputError, match='markers'):
        marker_of('apriltag_16h5', 0)
