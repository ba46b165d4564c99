"""The package, for colcon and for pip alike."""

import runpy
from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

MANIFEST = ElementTree.parse('package.xml').getroot()
PACKAGES = runpy.run_path('drone_sim/extras.py')
EXTRAS = PACKAGES['EXTRAS']

DOCS = ['mkdocs>=1.6,<2', 'pygments', 'scipy']
TEST = [
    'colcon-core', 'colcon-ros', 'colcon-test-result', 'foundation-policy', 'hypothesis',
    'jsbsim>=1.2,<2', 'kiss-icp>=1.3,<1.4', 'mcap-ros2-support', 'optvl>=2.5,<3', 'playwright',
    'opencv-python-headless>=4.8', 'pycolmap>=4,<5',
    'mypy>=2.5,<2.6', 'pytest', 'pytest-xdist', 'rotorpy>=3,<4', 'ruff>=0.17,<0.18', 'scipy',
    'types-PyYAML', 'types-tqdm', 'wheel', *DOCS,
    *(package for name in EXTRAS if name not in ('ros', 'sb3') for package in EXTRAS[name]),
]


def data_files(*tops: str) -> list[tuple[str, list[str]]]:
    by_folder: dict[Path, list[str]] = {}
    for path in sorted(path for top in tops for path in Path(top).rglob('*')):
        if path.is_file() and '__pycache__' not in path.parts:
            by_folder.setdefault(path.parent, []).append(str(path))
    return [(f'share/drone_sim/{folder}', files) for folder, files in by_folder.items()]


setup(
    name='drone_sim',
    version=MANIFEST.findtext('version'),
    description=MANIFEST.findtext('description'),
    license=MANIFEST.findtext('license'),
    maintainer=MANIFEST.findtext('maintainer'),
    python_requires='>=3.10',
    packages=find_packages(include=['drone_sim*']),
    package_data={'drone_sim': ['py.typed', 'display/assets/*',
                                'ros/transport/definitions/*/*/*']},
    data_files=[
        ('share/ament_index/resource_index/packages', ['resource/drone_sim']),
        ('share/drone_sim', ['package.xml']),
        *data_files('config', 'examples', 'launch', 'urdf'),
    ],
    install_requires=[
        'beautifulsoup4>=4.10', 'filelock>=3.6', 'numpy>=1.21', 'PyYAML', 'tqdm>=4.57',
        'xacro>=2.1,<2.3', *PACKAGES['NOT_IN_ROSDEP'],
    ],
    extras_require={**EXTRAS, 'docs': DOCS, 'test': TEST},
    entry_points={
        'console_scripts': [
            'controller_node = drone_sim.ros.process:controller_main',
            'drone-sim = drone_sim.cli.main:main',
            'simulator_node = drone_sim.ros.process:simulator_main',
        ],
        'pytest11': ['drone_sim = drone_sim.ros.testing.plugin'],
        'drone_sim.firmwares': [
            'ardupilot = drone_sim.autopilot.ardupilot.link:ArduPilotLink',
            'betaflight = drone_sim.autopilot.betaflight.link:BetaflightLink',
            'px4 = drone_sim.autopilot.px4.link:Px4Link',
        ],
        'drone_sim.log_formats': [
            f'{name} = drone_sim.logs.{name}.reader:FORMAT'
            for name in ('ardupilot', 'bag', 'betaflight', 'crazyflie', 'csv', 'px4')],
    },
)
