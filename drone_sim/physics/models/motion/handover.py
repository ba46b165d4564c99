"""In place of propagate and ground: the motion and the forces go to Bullet, and come back.

Bullet's body frame is that of the principal axes, at the centre of mass, and it takes every
vector in the world frame. The engine says when these run.
"""

import math

from drone_sim.kernel.lanes import Tile, lanes, where
from drone_sim.kernel.vectors import (
    ZERO,
    add_scaled,
    choose,
    normalized,
    quaternion_product,
    rotate,
    rotate_back,
    subtract,
    times_symmetric,
)
from drone_sim.physics.model import Model
from drone_sim.physics.models.contact.collisions import note_collision
from drone_sim.physics.models.motion.accelerations import angular_acceleration
from drone_sim.physics.models.motion.propagate import START, get_motion, is_bounded, set_motion

# Where Bullet keeps a vehicle that has diverged, since NaN would spoil its search for contacts.
_PARKED = (0.0, 0.0, 1e6)


def note_start(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        set_motion(tile, i, get_motion(tile, i), START)


def hand_over(tile: Tile, stage: int) -> None:
    """The forces go over as the step's impulse, which saves two calls. Bullet adds Ω×I·Ω."""
    dt = tile.dt
    for i in lanes(tile):
        position, velocity, q, rate = get_motion(tile, i)
        if stage == 0:  # Otherwise only the pose is wanted, and the torque is another tile's.
            velocity = add_scaled(velocity, dt, tile.acceleration_world[i])
            rate = add_scaled(rate, dt,
                              times_symmetric(tile.inverse_inertia[i], tile.torque_body[i]))
            # Its implicit step for that would drain a tumble. This leaves the trapezoidal rule.
            now = angular_acceleration(tile, i, rate, ZERO)
            later = angular_acceleration(tile, i, add_scaled(rate, dt, now), ZERO)
            rate = add_scaled(rate, -0.5 * dt, subtract(later, now))
        sound = is_bounded((position, velocity, q, rate))
        x, y, z, w = quaternion_product(q, tile.body_from_principal[i])
        tile.for_bullet[i] = (
            *choose(sound, position, _PARKED), *choose(sound, (x, y, z), ZERO),
            where(sound, w, 1.0), *choose(sound, velocity, ZERO),
            *choose(sound, rotate(q, rate), ZERO))
        tile.is_parked[i] = where(sound, 0.0, 1.0)


def take_back(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        new, (x, y, z, w) = tile.from_bullet[i], tile.body_from_principal[i]
        q = normalized(quaternion_product(new[3:7], (-x, -y, -z, w)))
        position = choose(tile.is_parked[i] > 0.0, (math.nan, math.nan, math.nan), new[:3])
        set_motion(tile, i, (position, new[7:10], q, rotate_back(q, new[10:13])))
        tile.on_ground[i], is_colliding = tile.bullet_contact[i]
        note_collision(tile, i, is_colliding)
        tile.step_count[i] += 1.0


NOTE_START = Model(note_start, ())
HAND_OVER = Model(hand_over, (), outputs={'for_bullet': 13, 'is_parked': 1},
                  constants={'body_from_principal': 4})
TAKE_BACK = Model(take_back, (), state={'collision_active': 1, 'collision_count': 1},
                  outputs={'from_bullet': 13, 'bullet_contact': 2})
