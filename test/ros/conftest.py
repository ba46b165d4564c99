import importlib.util
import os

# Without ROS these can't even be imported. In CI, that is a failure.
if importlib.util.find_spec('tf2_msgs') is None and not os.getenv('DRONE_SIM_TEST_ALL'):
    collect_ignore_glob = ['*test_*.py']
