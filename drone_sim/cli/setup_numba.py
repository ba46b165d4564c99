"""Install numba for drone_sim alone. The system's Python and its numpy stay as they are."""

import argparse
import importlib.util
import os
import shutil
import subprocess
import sys

import numpy as np

from drone_sim.errors import InputError
from drone_sim.files.output import whole
from drone_sim.kernel.native import OLDEST_NUMBA, own_numba_folder

_WORKS = (f'import numba; assert numba.version_info.short >= {OLDEST_NUMBA}; '
          'numba.njit(lambda: 1)()')


def add_arguments(_: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(_: argparse.Namespace) -> int:
    folder = own_numba_folder()
    if not _problem(str(folder)):
        print('numba is there already, and the physics runs compiled.')
        return 0
    if importlib.util.find_spec('pip') is None:
        raise InputError('This needs pip; install python3-pip.')
    if folder.exists():
        raise InputError(f'The numba in {folder} does not work; delete that folder, and run this '
                         'again.')
    print(f'Installing numba for numpy {np.__version__} into {folder} ...', flush=True)
    with whole(folder, make_parents=True) as (draft,):
        # pip needs numpy in the request to choose a numba that suits it. That copy is not kept.
        if subprocess.run([
            sys.executable, '-m', 'pip', 'install', '--disable-pip-version-check', '--target',
            str(draft), '--only-binary', ':all:', '--no-warn-conflicts',
            _requirement(), f'numpy=={np.__version__}'], check=False,
        ).returncode:
            raise InputError('pip could not get numba, and says why above; nothing was changed.')
        for path in (*draft.glob('numpy*'), draft / 'bin'):
            shutil.rmtree(path, ignore_errors=True)
        if problem := _problem(str(draft)):
            raise InputError(f'That numba does not work here, and nothing was changed: {problem}')
    print('The physics now runs compiled. To undo this, delete that folder.')
    return 0


def _requirement() -> str:
    # numba 0.58.0 says that it suits numpy 1.21, and does not.
    newest = ',<0.58' if np.lib.NumpyVersion(np.__version__) < '1.22.0' else ''
    return 'numba>={}.{}'.format(*OLDEST_NUMBA) + newest


def _problem(folder: str) -> str:
    path = os.pathsep.join(filter(None, [folder, os.getenv('PYTHONPATH')]))
    result = subprocess.run([sys.executable, '-c', _WORKS], env={**os.environ, 'PYTHONPATH': path},
                            capture_output=True, text=True, check=False)
    return (result.stderr.strip().rpartition('\n')[2] or 'it crashed') if result.returncode else ''
