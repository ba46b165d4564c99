"""The pages of docs/reference, generated from the code. Each has the module of its name."""

import importlib
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = ('commands', 'properties', 'python', 'topics')
EVERY_SENSOR = Path(__file__).with_name('every_sensor.urdf.xacro')


def generate(page: str) -> str:
    blocks = importlib.import_module(f'{__name__}.{page}').blocks()
    notice = f'<!-- `make docs` writes this with tools/reference/{page}.py. Do not edit it. -->'
    return '\n\n'.join([next(blocks), notice, *filter(None, blocks)]) + '\n'
