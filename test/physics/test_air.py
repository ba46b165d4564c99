import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import Simulation
from support import HOVER, G, aloft, need, quad, record, vector, wrench

FOOT = 0.3048


@pytest.mark.parametrize('offset', [0, 25, -30])
def test_the_atmosphere_agrees_with_jsbsim(offset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # It writes a log.
    fdm = need('jsbsim').FGFDMExec(None)
    fdm.set_debug_level(0)
    fdm.load_model('ball')
    heights = [0, 500, 3000, 10_900, 15_000, 19_000, 25_000, 40_000, 49_000, 60_000, 80_000]
    sim = aloft(quad(), {'atmosphere.follows_height': 1, 'atmosphere.temperature_offset': offset,
                         'atmosphere.elevation': -100},
                count=len(heights), position=[(0, 0, height + 100) for height in heights])
    for index, height in enumerate(heights):
        fdm['ic/h-sl-ft'], fdm['atmosphere/delta-T'] = height / FOOT, 1.8 * offset
        fdm.run_ic()
        assert_allclose(
            [sim[f'atmosphere.{name}'][index] for name in ('temperature', 'pressure', 'density')],
            [fdm['atmosphere/T-R'] / 1.8, fdm['atmosphere/P-psf'] * 47.880259,
             fdm['atmosphere/rho-slugs_ft3'] * 515.37882], rtol=1e-4)


def test_the_layers_begin_with_the_temperatures_and_pressures_of_the_1976_standard():
    geopotential, kelvin, pascal = np.transpose([
        (11_000, 216.65, 22632.06), (20_000, 216.65, 5474.889), (32_000, 228.65, 868.0187),
        (47_000, 270.65, 110.9063), (51_000, 270.65, 66.93887), (71_000, 214.65, 3.956420),
        (84_852, 186.946, 0.3733836)])
    altitudes = geopotential / (1 - geopotential / 6356766)
    sim = aloft(quad(), {'atmosphere.follows_height': 1}, count=7,
                position=np.outer(altitudes, (0, 0, 1)))
    assert_allclose(sim['atmosphere.temperature'], kelvin, rtol=1e-12)
    assert_allclose(sim['atmosphere.pressure'], pascal, rtol=1e-5)


def test_a_gradient_adds_wind_for_each_metre_above_the_ground():
    sim = aloft(quad(), {'wind.x': 2, 'wind.gradient.x': 0.01, 'wind.gradient.y': -0.02,
                         'ground.height': 20})
    assert_allclose(vector(sim, 'wind.total'), [(2.8, -1.6, 0)])


def test_the_air_is_uniform_unless_it_follows_height():
    sim = aloft(quad(), {'atmosphere.follows_height': [0, 1]}, count=2, position=(0, 0, 2000))
    assert_allclose(sim['atmosphere.density'], (1.225, 1.0066), atol=1e-4)


def test_thrust_torque_and_drag_scale_with_density():
    vehicle = quad('<drag linear="0.1" quadratic="0.02" parasitic="0.01"/>',
                   'drag_in_plane="1e-4"')
    low, high = (aloft(vehicle, {'atmosphere.elevation': elevation}, dt=1e-7, velocity=(3, 1, 2),
                       rpm=[5000, 4000, 3000, 4500]) for elevation in (0, 4000))
    assert_allclose(np.hstack(wrench(high)),
                    np.hstack(wrench(low)) * high['atmosphere.density'] / 1.225, rtol=1e-5)


def test_wind_carries_the_vehicle_along():
    sim = aloft(quad('<drag linear="0.5"/>'), {'wind.x': 4}, rpm=HOVER)
    sim.step(steps=2000)
    assert sim.state.velocity[0, 0] == pytest.approx(4 * (1 - np.exp(-1)))


def test_shear_is_a_power_of_the_height():
    heights = np.array([1, 10, 80])
    sim = aloft(quad(), {'wind.y': 5, 'wind.shear.exponent': 0.2}, count=3,
                position=np.outer(heights, (0, 0, 1)))
    assert_allclose(sim['wind.total.y'], 5 * (heights / 10)**0.2)


def test_gusts_are_one_minus_cosine_and_repeat():
    sim = aloft(quad(), {'wind.gust.x': 6, 'wind.gust.start': 1, 'wind.gust.duration': 2,
                         'wind.gust.period': 3, 'gravity': 0})
    time, wind = record(sim, lambda: (sim.time, sim['wind.total.x'][0]), 70, 100).T
    since = (time - 1) % 3
    assert_allclose(wind, 3 * (1 - np.cos(np.pi * since)) * ((time > 1) & (since < 2)), atol=1e-9)


def test_turbulence_has_drydens_variance_and_correlation():
    height, speed = 30, 10
    sim = Simulation(quad(), count=4000, dt=0.02, seed=3)
    sim.update({'wind.x': speed, 'wind.turbulence': 1.5, 'gravity': 0})
    sim.reset(position=(0, 0, height))
    sim.step()
    winds = record(sim, lambda: vector(sim, 'wind.total') - (speed, 0, 0), 13, 50)

    # MIL-F-8785C, below 1000 ft.
    factor = 0.177 + 0.000823 * height / FOOT
    sigma, length = 1.5 / factor**np.array([0.4, 0.4, 0]), height / factor**np.array([1.2, 1.2, 0])
    for sample in (0, -1):
        assert_allclose(winds[sample].std(axis=0), sigma, rtol=0.04)
        assert_allclose(winds[sample].mean(axis=0) / sigma, 0, atol=0.06)
    for seconds in (1, 3, 12):
        ratio = speed * seconds / length
        assert_allclose((winds[0] * winds[seconds]).mean(axis=0) / sigma**2,
                        np.exp(-ratio) * (1 - ratio * (0, 0.5, 0.5)), atol=0.06)


def test_no_effect_is_on_by_default():
    sim = aloft(quad(), position=(0, 0, 0.01), velocity=(20, 0, 5), rpm=HOVER)
    assert_allclose(sim.state.specific_force[0], (0, 0, G), atol=1e-12)
