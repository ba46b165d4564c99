"""Generating the message packages that have no wheel, with ROS's own generator."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from drone_sim.errors import InputError, install_hint
from drone_sim.ros.process import require_ros
from drone_sim.ros.transport.interface_definitions import INTERFACES

_NEEDED = {'srv/': 'service_msgs', 'action/': 'action_msgs'}

_MANIFEST = """<package format="3">
  <name>{package}</name><version>0.0.0</version><description>Generated</description>
  <maintainer email="maintainers@drone-sim.invalid">drone_sim</maintainer>
  <license>Apache-2.0</license>
  <buildtool_depend>ament_cmake</buildtool_depend>{depends}
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
"""

_BUILD = """cmake_minimum_required(VERSION 3.20)
project({package})
find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
foreach(used {uses})
  find_package(${{used}} REQUIRED)
endforeach()
# Only Python uses them, and the C++ half would take most of the time.
list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "^[a-z_]+_cpp:")
# In the wheels, these targets name include folders that don't exist.
get_property(imported DIRECTORY PROPERTY IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "__rosidl_generator_py$")
foreach(target ${{imported}})
  set_target_properties(${{target}} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
endforeach()
rosidl_generate_interfaces({package} {files} DEPENDENCIES {uses})
# All other sources are compiled as one per library, which is far quicker. These would clash.
get_target_property(apart {package}__rosidl_generator_c SOURCES)
list(FILTER apart INCLUDE REGEX "__description.c$")
set_source_files_properties(${{apart}} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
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


def generate(package: str, definitions: Mapping[str, str] | None = None,
             prefix: str = sys.prefix) -> None:
    """Build one package, and install it. By default it is ours, for this virtual environment."""
    path = os.pathsep.join([str(Path(sys.prefix, 'bin')), os.environ.get('PATH', '')])
    if not shutil.which('cmake', path=path) or not importlib.util.find_spec('rosidl_cmake'):
        raise InputError(f"ROS's message generator is missing. {install_hint('ros')}")
    files = {f'{name}.{name.split("/")[0]}': text
             for name, text in (definitions or INTERFACES[package]).items()}
    uses = sorted({*re.findall(r'(\w+)/', ' '.join(files.values())),
                   *(_NEEDED[kind] for kind in _NEEDED if any(kind in name for name in files))})
    environment = {**os.environ, 'PATH': path, 'AMENT_PREFIX_PATH': sys.prefix,
                   'CMAKE_PREFIX_PATH': sys.prefix}
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(re.sub(r'\s*;\s*', '\n', f'{text};'))
        for name, template in (('package.xml', _MANIFEST), ('CMakeLists.txt', _BUILD)):
            Path(folder, name).write_text(template.format(
                package=package, files=' '.join(files), uses=' '.join(uses),
                depends=''.join(f'<depend>{each}</depend>' for each in uses)))
        for arguments in (
            ['-S', '.', '-B', 'build', f'-DCMAKE_INSTALL_PREFIX={prefix}',
             f'-DPython3_EXECUTABLE={sys.executable}', '-DBUILD_TESTING=OFF',
             '-DCMAKE_INSTALL_LIBDIR=lib', '-DCMAKE_UNITY_BUILD=ON',
             '-DCMAKE_UNITY_BUILD_BATCH_SIZE=0'],
            ['--build', 'build', '--parallel', str(min(os.cpu_count() or 1, 8))],
            ['--install', 'build'],
        ):
            result = subprocess.run(['cmake', *arguments], cwd=folder, env=environment, text=True,
                                    stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
            if result.returncode:
                raise InputError(f'{result.stdout[-3000:]}\n{package} could not be built. It '
                                 "needs make, a C++ compiler and Python's headers (on Debian: "
                                 'build-essential and python3-dev), and a path without spaces.')
