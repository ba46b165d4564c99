"""Generating the message packages that have no wheel, with ROS's own generator."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from drone_sim.errors import InputError, install_hint
from drone_sim.ros.process import require_ros

# By package: the message, the package that it uses, and its fields. They decide the type hash.
INTERFACES = {
    'tf2_msgs': ('TFMessage', 'geometry_msgs', ['geometry_msgs/TransformStamped[] transforms']),
    'actuator_msgs': ('Actuators', 'std_msgs', ['std_msgs/Header header', 'float64[] position',
                                                'float64[] velocity', 'float64[] normalized']),
}

_MANIFEST = """<package format="3">
  <name>{package}</name><version>0.0.0</version><description>{message} alone</description>
  <maintainer email="maintainers@drone-sim.invalid">drone_sim</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend><depend>{uses}</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
"""

_BUILD = """cmake_minimum_required(VERSION 3.20)
project({package})
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package({uses} REQUIRED)
# In the wheels, these targets name include folders that don't exist.
get_property(imported DIRECTORY PROPERTY IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
foreach(target ${{imported}})
  set_target_properties(${{target}} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
endforeach()
rosidl_generate_interfaces({package} msg/{message}.msg DEPENDENCIES {uses})
ament_package()
"""


def missing_packages() -> list[str]:
    require_ros()
    return [package for package in INTERFACES if importlib.util.find_spec(package) is None]


def uses_wheels() -> bool:
    """Whether rclpy belongs to a virtual environment, the only place that may be added to."""
    spec = importlib.util.find_spec('rclpy')
    return bool(sys.prefix != sys.base_prefix and spec and spec.origin
                and Path(spec.origin).is_relative_to(sys.prefix))


def generate(package: str) -> None:
    """Build one package and install it into this virtual environment."""
    path = os.pathsep.join([str(Path(sys.prefix, 'bin')), os.environ.get('PATH', '')])
    if not shutil.which('cmake', path=path) or not importlib.util.find_spec('rosidl_cmake'):
        raise InputError(f"ROS's message generator is missing. {install_hint('ros')}")
    message, uses, fields = INTERFACES[package]
    environment = {**os.environ, 'PATH': path, 'AMENT_PREFIX_PATH': sys.prefix,
                   'CMAKE_PREFIX_PATH': sys.prefix}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, 'msg').mkdir()
        Path(folder, 'msg', f'{message}.msg').write_text('\n'.join(fields) + '\n')
        for name, template in (('package.xml', _MANIFEST), ('CMakeLists.txt', _BUILD)):
            Path(folder, name).write_text(
                template.format(package=package, message=message, uses=uses))
        for arguments in (
            ['-S', '.', '-B', 'build', f'-DCMAKE_INSTALL_PREFIX={sys.prefix}',
             f'-DPython3_EXECUTABLE={sys.executable}', '-DBUILD_TESTING=OFF',
             '-DCMAKE_INSTALL_LIBDIR=lib'],
            ['--build', 'build', '--parallel', str(min(os.cpu_count() or 1, 8))],
            ['--install', 'build'],
        ):
            result = subprocess.run(['cmake', *arguments], cwd=folder, env=environment, text=True,
                                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
            if result.returncode:
                raise InputError(f'{result.stdout[-3000:]}\n{package} could not be built. It '
                                 "needs make, a C++ compiler and Python's headers (on Debian: "
                                 'build-essential and python3-dev), and a path without spaces.')
