"""The package, for colcon."""

from setuptools import setup

setup(
    name='my_drone',
    version='0.1.0',
    packages=['my_drone'],
    data_files=[('share/ament_index/resource_index/packages', ['resource/my_drone']),
                ('share/my_drone', ['package.xml']),
                ('share/my_drone/launch', ['launch/flight.launch.py']),
                ('share/my_drone/urdf', ['urdf/my_drone.urdf.xacro'])],
    extras_require={'test': ['pytest']},  # By this, colcon test knows to run pytest.
    entry_points={'console_scripts': ['controller = my_drone.controller:main',
                                      'estimator = my_drone.estimator:main']},
)
