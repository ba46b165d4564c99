"""Fitting config/sim.rviz to the vehicles that fly."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
import yaml

from drone_sim.errors import warn
from drone_sim.messages.optics import topic_of
from drone_sim.ros.configuration.fleet_file import FleetEntry
from drone_sim.share import share_directory
from drone_sim.vehicle.geometry.drawing import radius_of
from drone_sim.vehicle.parts.optics import Optic

# Each display makes the simulator cast rays, and rviz2 switches on every Image that it is given.
_MOST_PIXELS_SHOWN = 640 * 480


def rviz_config(fleet: Sequence[FleetEntry], world_frame: str,
                shows_truth: bool) -> dict[str, Any]:
    """Each gets its model, path, cameras and lidars. The view and the tools are for the first.

    Where TF holds an estimate, the model follows that, and `shows_truth` adds the true pose.
    """
    config = yaml.safe_load((share_directory() / 'config' / 'sim.rviz').read_bytes())
    manager = config['Visualization Manager']
    size = max((radius_of(entry.vehicle) for entry in fleet), default=0.5)
    displays = {display['Name']: display for display in manager['Displays']}
    manager['Global Options']['Fixed Frame'] = world_frame
    of_each = [(displays.pop('Model'), 'Description Topic'), (displays.pop('Path'), 'Topic')]
    truth = displays.pop('True pose')
    truth['Shape'] |= {'Axes Length': round(size, 3), 'Axes Radius': round(0.04 * size, 4)}
    if shows_truth:
        of_each.append((truth, 'Topic'))
    displays['TF']['Marker Scale'] = round(0.5 * size, 3)
    manager['Displays'] = list(displays.values())
    for entry in fleet:
        if entry.frame_prefix and not entry.frame_prefix.endswith('/'):
            warn('rviz cannot show the model unless frame_prefix ends in a slash; use '
                 f'"{entry.frame_prefix}/".')
        for display, key in of_each:
            copied = copy.deepcopy(display)
            copied['Name'] = f'{entry.name} {copied["Name"]}'.strip()
            copied[key]['Value'] = entry.topic(copied[key]['Value'])
            if 'TF Prefix' in copied:
                copied['TF Prefix'] = entry.frame_prefix.removesuffix('/')
            manager['Displays'].append(copied)
        manager['Displays'] += [display for optic in entry.vehicle.optics
                                for display in _optic_displays(entry, optic, entry is fleet[0])]
    if not fleet:
        manager['Views']['Current']['Target Frame'] = world_frame
        return config
    first = fleet[0]
    for tool in manager['Tools']:
        if 'Topic' in tool:
            tool['Topic']['Value'] = first.topic(tool['Topic']['Value'])
    starts = np.array([entry.initial.get('initial_position', [0, 0, 0]) for entry in fleet])
    manager['Views']['Current'] |= {
        'Target Frame': first.body_frame,
        'Distance': round(7 * size + 1.5 * float(np.ptp(starts, axis=0).max()), 2)}
    return config


def _optic_displays(entry: FleetEntry, optic: Optic, is_first: bool) -> list[dict[str, Any]]:
    def display(kind: str, word: str, **settings: Any) -> dict[str, Any]:
        topic = entry.topic(topic_of(optic, word))
        return {'Class': f'rviz_default_plugins/{kind}', 'Name': topic, 'Enabled': True,
                'Value': True, 'Topic': {'Value': topic, 'Depth': 1}, **settings}

    if optic.kind == 'lidar':
        return [display('PointCloud2', 'points', **{
            'Style': 'Points', 'Size (Pixels)': 3, 'Color Transformer': 'AxisColor', 'Axis': 'Z'})]
    if not is_first or optic.rows * optic.columns > _MOST_PIXELS_SHOWN:
        return []
    word = optic.images[0]
    # Infinite depths would spoil the automatic range.
    return [display('Image', word, **{'Normalize Range': word != 'depth', 'Min Value': 0,
                                      'Max Value': optic.constants['max_range']})]
