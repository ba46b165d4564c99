"""Obstacles that are spawned: a static SDF model, or an entry of the world file."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from drone_sim.errors import InputError
from drone_sim.files.document import MAX_DOCUMENT_BYTES, entry_of
from drone_sim.world import Obstacle
from drone_sim.world.reader import KEYS, read_obstacles
from drone_sim.world.scenery import obstacle_of, read_scenery

_STATIC = re.compile(rb'<static>\s*(true|1)\s*</static>', re.IGNORECASE)
# A description could run xacro, so it has to come as a resource of its own.
_KEYS = [key for key in KEYS if key not in ('name', 'urdf', 'xacro_args')]


def is_entry(text: str) -> bool:
    return text.lstrip().startswith('{')


def obstacles_in(source: str, content: bytes | str, choose_name: Callable[[str], str],
                 may_run_xacro: bool) -> tuple[str, list[Obstacle]] | None:
    """With their name, which is chosen from the one in the text. None if it is a vehicle."""
    if isinstance(content, str) and is_entry(content):
        if len(content) > MAX_DOCUMENT_BYTES:
            raise InputError(f'The entry is past the limit of {MAX_DOCUMENT_BYTES} characters; '
                             'name a file in it.')
        entry, name = replace(entry_of(source, content), path=Path(source)), choose_name('')
        obstacles = read_obstacles(entry, name, {}, keys=_KEYS)
        return name, [part if part.name == name else replace(part, name=f'{name}/{part.name}')
                      for part in obstacles]
    raw = content.encode(errors='replace') if isinstance(content, str) else content
    if not _STATIC.search(raw):
        return None
    scenery = read_scenery(source, {}, content, may_run_xacro)
    if scenery.moves:
        return None
    name = choose_name(scenery.name)
    return name, [obstacle_of(source, name, scenery.collisions, scenery.visuals, None)]
