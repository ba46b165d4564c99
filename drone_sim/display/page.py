"""One self-contained HTML page. Its script fills it from the data, and plots with plotly.js."""

import json
import math
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

import numpy as np

from drone_sim.errors import import_extra


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return float(f'{value:.9g}') if math.isfinite(value) else None
    return value.item() if isinstance(value, np.generic) else value


def write_page(path: Path, scripts: list[str], data: Mapping[str, object]) -> None:
    plotly = import_extra('plotly.offline', '').get_plotlyjs()

    def asset(name: str) -> str:
        return (resources.files('drone_sim.display') / 'assets' / name).read_text('utf-8')

    # With no "<" in it, no name can end the script.
    text = json.dumps(_plain(data), separators=(',', ':')).replace('<', '\\u003c')
    code = ''.join(asset(f'{name}.js') for name in ('common', *scripts))
    path.write_text(f'{asset("page.html")}<script>\n{plotly}\n</script>\n<script>\n'
                    f'"use strict";\nconst data = {text};\n{code}</script>\n</body>\n</html>\n',
                    encoding='utf-8')
