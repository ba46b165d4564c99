"""What stands around the vehicles."""

from drone_sim.world.generators import forest, gates, rooms
from drone_sim.world.reader import WorldSource, load_world, make_world
from drone_sim.world.world import Obstacle, World

__all__ = ['Obstacle', 'World', 'WorldSource', 'forest', 'gates', 'load_world', 'make_world',
           'rooms']
