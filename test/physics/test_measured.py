"""Against real flights that the models were not fitted to, and a policy that flies real drones."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from drone_sim import load_vehicle
from support import aloft, measured, need
from support.measured import NETWORK, rms


@pytest.mark.parametrize(('pair', 'factor'), [('small_on_small', 1), ('large_on_small', 1.2),
                                              ('small_on_large', 1.2), ('large_on_large', 1.2)])
def test_downwash_is_near_a_network_that_was_trained_on_each_pair(pair, factor):
    assert rms(*measured.downwash(pair)[1:]) < factor * NETWORK[pair]


@pytest.mark.parametrize(('size', 'factor'), [('small', 1), ('large', 1.2)])
def test_so_is_ground_effect(size, factor):
    assert rms(*measured.ground_effect(size)[1:]) < factor * NETWORK[size]


@pytest.mark.parametrize('with_motors', [False, True])
def test_endurance_is_within_15_percent_on_average_and_hover_power_leans_neither_way(with_motors):
    published, ours = measured.endurance(with_motors)
    slowest = [watts[0] / real[0] for _, real, watts in measured.power(with_motors).values()]
    assert abs(ours / published - 1).mean() < 0.15
    # Two of these sources differ by 60% on one drone, so no model is near each.
    assert abs(np.mean(slowest) - 1) < 0.15


@pytest.mark.parametrize('name', ['uav_R', 'uav_Y'])
def test_a_fitted_battery_predicts_most_other_packs_within_40_mv_a_cell(name):
    assert np.median([rms(volts, ours) for _, volts, ours in measured.battery(name)]) < 0.04


@pytest.mark.parametrize('name', ['crazyflie', 'crazyflie_plus'])
def test_raptor_hovers_a_crazyflie_within_5_cm(name):
    vehicle, policy = load_vehicle(name), need('foundation_policy').Raptor()
    sim = aloft(vehicle, count=3, position=[(0, 0, 2), (0.2, -0.1, 1.9), (-0.1, 0.3, 2.2)],
                rpm=vehicle.hover_rpm)
    # Its rotors stand in an X, so a plus flies turned by an eighth.
    x, y, _ = vehicle.rotors[0].position
    turn = Rotation.from_euler('z', np.arctan2(y, x) + np.pi / 4)
    order = np.argsort([(np.arctan2(*vehicle.rotors[0].position[1::-1])
                         - np.arctan2(*rotor.position[1::-1]) + 0.1) % (2 * np.pi)
                        for rotor in vehicle.rotors]).argsort()
    policy.reset()
    action, distances = np.zeros((3, 4)), []
    for _ in range(800):
        state = sim.state
        attitude = (Rotation.from_quat(state.orientation.copy()) * turn).as_matrix()
        action = policy.evaluate_step(np.hstack([
            state.position - (0, 0, 2), attitude.reshape(3, 9), state.velocity,
            turn.inv().apply(state.angular_velocity.copy()), action])).clip(-1, 1)
        sim.step((action[:, order] + 1) / 2 * vehicle.max_rpm, 10)
        distances.append(np.linalg.norm(sim.state.position - (0, 0, 2), axis=1))
    assert np.max(distances[400:]) < 0.05
