import importlib.util
import os

# Without its extra these can't even be imported. In CI, that is a failure.
if importlib.util.find_spec('pymavlink') is None and not os.getenv('DRONE_SIM_TEST_ALL'):
    collect_ignore_glob = ['test_*.py']
