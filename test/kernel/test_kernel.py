import math
import os
import pickle
import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from drone_sim import Simulation
from drone_sim.kernel.cache import cache_folder
from drone_sim.kernel.elementary import cos_sin, exp, log
from support import ONE_MODEL, ROOT, run_python

WITHOUT_NUMBA = "import sys; sys.modules['numba'] = None\n"
CONTINUE = """
import pickle
with open(sys.argv[1], 'rb') as file:
    sim = pickle.load(file)
sim.step(steps=300)
with open(sys.argv[1], 'wb') as file:
    pickle.dump(sim.snapshot(), file)
"""


@given(st.floats(-600, 600))
def test_elementary_functions_agree_with_the_c_library(x):
    assert exp(x) == pytest.approx(math.exp(x), rel=2e-13)
    assert log(math.exp(x)) == pytest.approx(x, rel=1e-13, abs=1e-13)
    assert cos_sin(x) == pytest.approx((math.cos(math.tau * x), math.sin(math.tau * x)), abs=1e-12)


def test_every_model_gives_the_same_uncompiled(equipped, tmp_path):
    sim = Simulation(equipped, 3, seed=5, shared_air=True)
    sim.update({'wind.x': 3, 'wind.turbulence': 1, 'wind.gust.y': 2, 'wind.shear.exponent': 0.1,
                'atmosphere.follows_height': 1, 'external.force.x': 0.3,
                'control.mode': [1, 0, 3]})
    sim.reset(position=[(0, 0, 2), (0, 0, 0.1), (0.1, 0, 1)], angular_velocity=(1, 2, 3), rpm=3000)
    path = tmp_path / 'sim.pickle'
    path.write_bytes(pickle.dumps(sim))
    result = run_python('-c', WITHOUT_NUMBA + CONTINUE, path)
    assert result.returncode == 0, result.stderr
    assert result.stderr.count('uncompiled') == 1 and 'drone-sim setup-numba' in result.stderr

    sim.step(steps=300)
    compiled = {name: sim[name] for name in sim.properties}
    sim.restore(pickle.loads(path.read_bytes()))
    for name, values in compiled.items():
        assert_allclose(sim[name], values, rtol=1e-6, atol=1e-6, err_msg=name)


def test_divergence_is_reported_uncompiled_too():
    result = run_python('-c', WITHOUT_NUMBA + """
from drone_sim import *
sim = Simulation(load_vehicle('crazyflie'), dt=0.5)
sim.reset(position=(0, 0, 100), angular_velocity=(300, 200, 100), rpm=20000)
sim.step(steps=200)
""")
    assert 'DivergenceError' in result.stderr.splitlines()[-1]


def test_a_change_to_any_source_recompiles(tmp_path):
    for folder in ('drone_sim', 'urdf'):
        shutil.copytree(ROOT / folder, tmp_path / folder)

    def force():
        result = run_python('-c', ONE_MODEL, cwd=tmp_path, env={
            **os.environ, 'DRONE_SIM_CACHE': str(tmp_path / 'cache'), 'NUMBA_OPT': '0'})
        return float(result.stdout), 'compiling' in result.stderr

    assert (force(), force()) == ((0.4086, True), (0.4086, False))
    helpers = tmp_path / 'drone_sim' / 'physics' / 'kernel' / 'vectors.py'
    helpers.write_text(helpers.read_text().replace('k * a[1], k * a[2]', 'k * a[1], 0.0 * a[2]'))
    assert force() == (0, True)


def test_a_new_cache_folder_prunes_the_old_ones_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv('DRONE_SIM_CACHE', str(tmp_path))

    def use(version, days_ago=0):
        with cache_folder('drone_sim.model', version) as folder:
            os.utime(folder.parent, (then := time.time() - days_ago * 86400, then))
            return folder.parent

    (mine := tmp_path / '0123456789abcdef' / 'notes').mkdir(parents=True)
    os.utime(mine.parent, (0, 0))
    folders = [use(str(number)) for number in range(8)]
    assert all(each.exists() for each in folders)
    for number, days_ago in enumerate([2, 3, 4, 5, 6, 7, 8, 9]):
        use(str(number), days_ago)
    with cache_folder('drone_sim.model', '7'), cache_folder('drone_sim.model', 'new'):
        assert [each.exists() for each in folders] == [True] * 3 + [False] * 4 + [True]
    assert mine.exists()
