"""A thousand vehicles of different masses climb through turbulence, with no ROS."""

import numpy as np

from drone_sim import Simulation, load_vehicle

vehicle = load_vehicle('f450')
sim = Simulation(vehicle, count=1000, controller='position', seed=1)
sim['mass'] = np.random.default_rng(1).uniform(0.8, 1.3, sim.count)
sim.update({'wind.x': 4.0, 'wind.turbulence': 0.4, 'setpoint.position.z': 2.0})
sim.step(steps=5000)

error = np.linalg.norm(sim.state.position - (0, 0, 2), axis=1)
print(f'After {sim.time:g} s, the worst of {sim.count} is {100 * error.max():.1f} cm off.')
