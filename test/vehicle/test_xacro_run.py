from concurrent.futures import ThreadPoolExecutor

import pytest
import xacro

from drone_sim import load_vehicle


def test_descriptions_expand_in_several_threads_at_once():
    masses = [1, 2, 3, 4]
    with ThreadPoolExecutor(4) as pool:
        vehicles = pool.map(lambda mass: load_vehicle('f450', {'mass': mass}), masses)
        assert [vehicle.mass for vehicle in vehicles] == pytest.approx(masses)


def test_the_xacro_that_a_program_imports_keeps_its_own_state():
    xacro.init_stacks('mine.xacro')
    load_vehicle('f450')
    assert xacro.filestack == ['mine.xacro']
