"""Fitting config/sim.rviz to the vehicles that fly."""

import copy
import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import yaml

from drone_sim.ros.fleet_file import Listed
from drone_sim.share import share_directory
from drone_sim.vehicle.drawing import radius_of


def rviz_config(fleet: Sequence[Listed]) -> dict[str, Any]:
    """Each vehicle gets a model and a path. The camera and the tools are for the first."""
    config = yaml.safe_load((share_directory() / 'config' / 'sim.rviz').read_bytes())
    manager, first = config['Visualization Manager'], fleet[0]
    size = max(radius_of(each.vehicle) for each in fleet)
    displays = {display['Name']: display for display in manager['Displays']}
    model, path = displays.pop('Model'), displays.pop('Path')
    displays['TF']['Marker Scale'] = round(0.5 * size, 3)
    manager['Displays'] = list(displays.values())
    for listed in fleet:
        if listed.frame_prefix and not listed.frame_prefix.endswith('/'):
            logging.getLogger('drone_sim').warning(
                'rviz cannot show the model unless frame_prefix ends in a slash; use "%s/".',
                listed.frame_prefix)
        for display, key in ((model, 'Description Topic'), (path, 'Topic')):
            own = copy.deepcopy(display)
            own['Name'] = f'{listed.name} {own["Name"]}'.strip()
            own[key]['Value'] = listed.topic(own[key]['Value'])
            if 'TF Prefix' in own:
                own['TF Prefix'] = listed.frame_prefix.removesuffix('/')
            manager['Displays'].append(own)
    for tool in manager['Tools']:
        if 'Topic' in tool:
            tool['Topic']['Value'] = first.topic(tool['Topic']['Value'])
    starts = np.array([each.initial.get('initial_position', [0, 0, 0]) for each in fleet])
    manager['Views']['Current'] |= {
        'Target Frame': first.body_frame,
        'Distance': round(7 * size + 1.5 * float(np.ptp(starts, axis=0).max()), 2)}
    return config
