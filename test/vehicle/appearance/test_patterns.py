"""The textures that drone_sim paints."""

import hashlib

import numpy as np
import pytest

from drone_sim.vehicle.appearance.patterns import PATTERNS, Pattern, pattern_material
from support import need

RANDOM = [name for name, design in PATTERNS.items() if design.is_random]


@pytest.mark.parametrize(('name', 'digest'), [
    ('grass', 'f092690ced76'), ('bark', '707d387c6992'), ('plaster', 'b63d0aef506c'),
    ('wood', '5f122ef46c36'), ('concrete', '7c2be22024dc'), ('checker', 'b3c7cdd64a89')])
def test_a_pattern_has_the_same_bits_on_every_machine(name, digest):
    assert hashlib.sha256(Pattern(name).pixels()).hexdigest().startswith(digest)


@pytest.mark.parametrize('name', PATTERNS)
def test_the_header_tells_the_pixels_size(name):
    width, height, _ = Pattern(name).header()
    assert Pattern(name).pixels().shape == (height, width, 4)


@pytest.mark.parametrize('name', RANDOM)
def test_another_seed_gives_another_picture(name):
    first, second = (Pattern(name, seed).pixels()[4::8, ::8, 1].ravel() for seed in (0, 5))
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.2


@pytest.mark.parametrize('seed', [0, 5])
@pytest.mark.parametrize('name', PATTERNS)
def test_a_tinted_pattern_has_that_colour_on_average(name, seed):
    material = pattern_material(name, (0.2, 0.35, 0.5, 1.0), seed)
    seen = np.minimum(material.texture.pixels()[::3, ::3] / 255 * material.color, 1)
    assert seen.mean(axis=(0, 1)) == pytest.approx((0.2, 0.35, 0.5, 1), abs=0.02)


@pytest.mark.parametrize('axis', [0, 1])
@pytest.mark.parametrize('name', RANDOM)
def test_the_edges_meet_without_a_seam(name, axis):
    green = Pattern(name).pixels()[..., 1].astype(np.int16)
    steps = abs(green - np.roll(green, 1, axis)).mean(axis=1 - axis)
    assert steps[0] < 1.1 * steps[1:].max()


@pytest.mark.parametrize('shrink', [1, 4, 8])
@pytest.mark.parametrize('name', RANDOM)
def test_a_feature_detector_finds_corners_near_and_far(name, shrink):
    cv2 = need('cv2')
    grey = cv2.cvtColor(Pattern(name).pixels(), cv2.COLOR_RGBA2GRAY)
    grey = cv2.resize(grey, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    corners = cv2.FastFeatureDetector_create(threshold=20).detect(grey)
    assert len(corners) > grey.size / 1000
