"""The last observation of an episode, where the next one begins in the same step."""

import functools

import numpy as np

from support import need

gymnasium = need('gymnasium')
rl = need('drone_sim.rl')


class InParts(rl.Hover):
    def observe(self, flight):
        return {'features': flight.features, 'height': flight.position[:, 2]}


def test_dicts_come_one_for_each_environment_as_in_gymnasiums_own_vector():
    options = {'task': InParts, 'duration': 0.6, 'steps_per_action': 50}
    pair = [rl.DroneVectorEnv(3, autoreset_mode='SameStep', **options),
            gymnasium.vector.SyncVectorEnv([functools.partial(rl.DroneEnv, **options)] * 3,
                                           autoreset_mode='SameStep')]
    ours, theirs = map(gymnasium.wrappers.vector.DictInfoToList, pair)
    ours.reset(seed=7)
    theirs.reset(seed=7)
    counts = set()
    for actions in np.random.default_rng(0).uniform(-1, 1, (40, 3, 4)):
        *_, infos = result = ours.step(actions)
        np.testing.assert_equal(result, theirs.step(actions))
        counts.add(sum('final_obs' in info for info in infos))
    assert {0, 1} <= counts
