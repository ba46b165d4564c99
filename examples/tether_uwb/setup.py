"""The package, for colcon and for pip alike."""

from setuptools import setup

setup(
    name='tether_uwb',
    version='0.1.0',
    packages=['tether_uwb'],
    # By these, ROS finds the package.
    data_files=[('share/ament_index/resource_index/packages', ['resource/tether_uwb']),
                ('share/tether_uwb', ['package.xml'])],
    # Each model goes under the name of its element.
    entry_points={'drone_sim.models': ['tether = tether_uwb.tether:TETHER',
                                       'uwb = tether_uwb.uwb:UWB']},
)
