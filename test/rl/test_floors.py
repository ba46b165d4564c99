import numpy as np
import pytest

from drone_sim.world import make_world
from support import need


@pytest.mark.parametrize('task', ['Hover', 'Tracking'])
def test_the_target_lies_above_terrain(task):
    need('gymnasium')
    from drone_sim.rl import DroneVectorEnv
    heights = np.array([0, 6, 900])
    worlds = [make_world([{'terrain': {'heights': np.full((2, 2), height), 'size': [20, 20]}}])
              for height in heights]
    envs = DroneVectorEnv(16, task, world=worlds)
    envs.reset(seed=0)
    layouts = envs.simulation['world.layout'].astype(int)
    assert set(layouts) == {0, 1, 2}
    assert envs.simulation['position.z'] == pytest.approx(heights[layouts] + 2.5, abs=0.8)
    assert not envs.step(np.zeros((16, 4)))[2].any()
