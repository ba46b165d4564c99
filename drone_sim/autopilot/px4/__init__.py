"""PX4 in the loop."""

from drone_sim.errors import import_extra

import_extra('pymavlink', 'autopilot')
