"""How this copy of drone_sim was installed, and so where further packages go, and by what command.

A system's Python belongs to its package manager. What drone_sim needs beyond it is kept in a
private virtual environment, which sees the system's packages and holds only what they lack.
"""

import importlib.util
import os
import shlex
import site
import sys
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def in_virtual_environment() -> bool:
    return sys.prefix != sys.base_prefix


def is_in_environment(module: str) -> bool:
    """Whether it lies in this virtual environment, and comes from no system or workspace."""
    spec = importlib.util.find_spec(module)
    return bool(in_virtual_environment() and spec and spec.origin
                and Path(spec.origin).is_relative_to(sys.prefix))


def private_environment() -> Path:
    """Each Python has its own, since what it holds depends on what that Python lacks."""
    data = os.getenv('XDG_DATA_HOME') or os.path.expanduser('~/.local/share')
    name = '-'.join([sys.implementation.cache_tag, *Path(sys.base_prefix).parts[1:]])
    return Path(data, 'drone_sim', name).absolute()


def use_private_packages() -> None:
    """Order them as pip saw them: after a workspace's packages, and before the system's."""
    major, minor = sys.version_info[:2]
    folder = str(private_environment() / 'lib' / f'python{major}.{minor}' / 'site-packages')
    if in_virtual_environment() or not os.path.isdir(folder):
        return
    system = [site.getusersitepackages(), *site.getsitepackages()]
    places = [place for place, entry in enumerate(sys.path) if entry in system]
    sys.path.insert(min(places, default=len(sys.path)), folder)
    site.addsitedir(folder)  # for its .pth files


def drone_sim_command() -> str:
    """How to start drone-sim with this Python, whether or not its environment is activated."""
    python = Path(sys.executable)
    sourced = map(Path, os.getenv('AMENT_PREFIX_PATH', '').split(os.pathsep))
    for prefix in (*sourced, *_PACKAGE.parents):
        script = prefix / 'lib' / 'drone_sim' / 'drone-sim'  # Its first line names its Python.
        if os.path.isfile(script) and os.fsencode(python.parent) in script.read_bytes():
            return 'ros2 run drone_sim drone-sim'
    if python.with_name('drone-sim').is_file():
        return shlex.quote(str(python.with_name('drone-sim')))
    return f'{shlex.quote(sys.executable)} -m drone_sim'


def pip_command(extra: str) -> str | None:
    """The command that installed this copy, with the extra added. Its record is PEP 610's."""
    import json
    from importlib import metadata
    from urllib.parse import unquote

    if not is_in_environment('numpy'):
        return None  # pip might hide the system's numpy, which ROS's messages are built against.
    for distribution in metadata.distributions(name='drone_sim'):
        origin = json.loads(distribution.read_text('direct_url.json') or '{}')
        url = origin.get('url', '')
        path = Path(unquote(url.removeprefix('file://')))
        is_editable = origin.get('dir_info', {}).get('editable')
        home = path if is_editable else Path(str(distribution.locate_file('')))
        if not origin or home.resolve() != _PACKAGE.parent:
            continue

        if vcs := origin.get('vcs_info'):
            source = [f'drone_sim[{extra}] @ {vcs["vcs"]}+{url}@{vcs["commit_id"]}']
        elif not url.startswith('file://'):
            source = [f'drone_sim[{extra}] @ {url}']
        elif is_editable:
            source = ['-e', f'{path}[{extra}]']
        elif path.exists():
            source = [f'{path}[{extra}]']
        else:
            return None
        if (distribution.read_text('INSTALLER') or '').strip() == 'uv':
            return shlex.join(['uv', 'pip', 'install', '--python', sys.executable, *source])
        return shlex.join([sys.executable, '-m', 'pip', 'install', *source])
    return None
