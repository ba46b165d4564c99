"""Generating the message packages that have no wheel, with ROS's own generator."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from drone_sim.errors import InputError, install_hint

# Their fields decide the type hashes. simulation_interfaces is as in its release 1.6.1.
DEFINITIONS = Path(__file__).with_name('definitions')
PACKAGES = ('tf2_msgs', 'actuator_msgs', 'simulation_interfaces')

_NEEDED = {'srv': 'service_msgs', 'action': 'action_msgs'}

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


def generate(package: str, definitions: Path = DEFINITIONS, prefix: str = sys.prefix) -> None:
    """Build one package from its folder in `definitions`, and install it."""
    path = os.pathsep.join([str(Path(sys.prefix, 'bin')), os.environ.get('PATH', '')])
    if not shutil.which('cmake', path=path) or not importlib.util.find_spec('rosidl_cmake'):
        raise InputError(f"ROS's message generator is missing. {install_hint('ros')}")
    source = definitions / package
    files = sorted(source.glob('*/*'))
    used = {_NEEDED[kind] for kind in _NEEDED if (source / kind).is_dir()}
    for file in files:
        used.update(re.findall(r'(\w+)/', file.read_text()))
    values = {'package': package, 'uses': ' '.join(sorted(used)),
              'files': ' '.join(str(file.relative_to(source)) for file in files),
              'depends': ''.join(f'<depend>{name}</depend>' for name in sorted(used))}
    environment = {**os.environ, 'PATH': path, 'AMENT_PREFIX_PATH': sys.prefix,
                   'CMAKE_PREFIX_PATH': sys.prefix}
    with tempfile.TemporaryDirectory() as folder:
        for file in files:  # One by one, since an installed folder may be read-only.
            copy = Path(folder, file.relative_to(source))
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
        Path(folder, 'package.xml').write_text(_MANIFEST.format(**values))
        Path(folder, 'CMakeLists.txt').write_text(_BUILD.format(**values))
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
