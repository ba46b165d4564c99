"""Small worlds of Gazebo's, written out."""

import numpy as np

from drone_sim.world import load_world

GROUND = '<include><uri>model://ground_plane</uri></include>'


def box(size='1 1 1'):
    return f'<box><size>{size}</size></box>'


def part(tag, geometry, more=''):
    return f'<{tag} name="{tag}"><geometry>{geometry}</geometry>{more}</{tag}>'


def model(name, geometry, pose='0 0 0 0 0 0', more='', tag='collision', static=True):
    """`more` goes into its one collision or visual."""
    return (f'<model name="{name}"><static>{int(static)}</static><pose>{pose}</pose>'
            f'<link name="link">{part(tag, geometry, more)}</link></model>')


def world_file(folder, *parts, name='a.sdf'):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(
        f'<sdf version="1.9"><world name="w">{"".join(parts)}</world></sdf>')
    return folder / name


def gazebo_world(folder, *parts):
    return load_world(world_file(folder, *parts))


def save_model(folder, text, name='Tall Post'):
    folder.mkdir(parents=True)
    (folder / 'model.sdf').write_text(f'<sdf version="1.9">{text}</sdf>')
    (folder / 'model.config').write_text(
        f'<model><name>{name}</name><sdf version="1.9">model.sdf</sdf></model>')


def bounds(shape):
    """The lowest and the highest corner of the box around a shape's triangles."""
    corners = shape.pose.apply(shape.triangles().reshape(-1, 3))
    return np.array([corners.min(axis=0), corners.max(axis=0)])
