import importlib.util

# The ROS wheels have no launch.
if importlib.util.find_spec('launch_testing') is None:
    collect_ignore = ['test_launch.py']
