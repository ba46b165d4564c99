import math
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from drone_sim import Simulation
from drone_sim.kernel.elementary import cos_sin, exp, log
from support import OTHER_SENSORS, run_python

WITHOUT_LLVMLITE = "import sys; sys.modules['llvmlite'] = None\n"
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
                'control.mode': [1, 0, 3], **OTHER_SENSORS})
    sim.reset(position=[(0, 0, 2), (0, 0, 0.1), (0.1, 0, 1)], angular_velocity=(1, 2, 3), rpm=3000)
    path = tmp_path / 'sim.pickle'
    path.write_bytes(pickle.dumps(sim))
    result = run_python('-c', WITHOUT_LLVMLITE + CONTINUE, path)
    assert result.returncode == 0, result.stderr
    assert result.stderr.count('uncompiled') == 1 and result.stderr.endswith(' setup\n')

    sim.step(steps=300)
    compiled = {name: sim[name] for name in sim.properties}
    sim.restore(pickle.loads(path.read_bytes()))
    for name, values in compiled.items():
        assert_allclose(sim[name], values, rtol=1e-6, atol=1e-6, err_msg=name)


def test_divergence_is_reported_uncompiled_too():
    result = run_python('-c', WITHOUT_LLVMLITE + """
from drone_sim import *
sim = Simulation(load_vehicle('crazyflie'), dt=0.5)
sim.reset(position=(0, 0, 100), angular_velocity=(300, 200, 100), rpm=20000)
sim.step(steps=200)
""")
    assert 'DivergenceError' in result.stderr.splitlines()[-1]
