"""Vehicles that between them have every model of free flight, and flights to try them on."""

import numpy as np

from drone_sim import Simulation, load_vehicle
from drone_sim.vehicle.loader import vehicle_from_text
from support import ROOT, jsbsim_plane, quad
from support.parts import FORMULAS, joint, rotor

WEATHER = {'wind.x': 3, 'wind.shear.exponent': 0.14, 'wind.gust.y': 4, 'wind.gust.duration': 0.1,
           'atmosphere.follows_height': 1, 'atmosphere.elevation': 900, 'external.force.y': 0.3}


def many_effects():
    """Its centre of mass is off the origin, and a servo tilts a wing and a rotor."""
    return quad(
        rotor='diameter="0.2" ground_effect="1" drag_in_plane="1e-4" drag_axial="2e-4" '
              'translational_lift="1e-3" flapping="1e-5" rolling_moment="1e-5"',
        center=(0.01, 0, 0.02), rest=joint('tilt', xyz='-0.1 0 0'), settings=(
            '<drag linear="0.1" quadratic="0.02" parasitic="0.01" angular="1e-3"/>'
            '<buoyancy volume="0.02" center="0 0 0.1"/><payload mass="0.1" position="0 0.05 0"/>'
            '<servo joint="tilt" time_constant="0.05" max_rate="3" integral_gain="2"/>'
            '<wing link="tilt" span="0.4" chord="0.1"/>'
            + rotor('tilt', '-0.2 0 0', 'spin_inertia="2e-5" time_constant="0.03" diameter="0.2" '
                    'ct_table="0 0.1 0.3 0.08 0.9 0"')
            + rotor('body', '0.2 0.2 -0.03', 'coaxial_loss="0.2" diameter="0.2" '
                    'zero_thrust_airspeed="30"')))


CASES = {
    'many effects': (many_effects, WEATHER),
    'coefficients': (lambda: vehicle_from_text(jsbsim_plane.urdf(), 'plane'), {}),
    'formulas': (lambda: quad(FORMULAS), {}),
    'round Earth': (lambda: quad('<earth round="true"/><drag linear="0.1"/>', center=(0.01, 0, 0)),
                    {'gnss.home_latitude': 50, 'wind.gradient.x': 0.5}),
    'lift_drag': (lambda: load_vehicle(ROOT / 'test' / 'data' / 'gazebo' / 'lift_drag.sdf'), {}),
    **{name: (lambda name=name: load_vehicle(name), {})
       for name in ('f450', 'racer', 'x500_slung_load', 'quadplane')}}


def moving(vehicle, properties, count=1, nudges=0.0):
    """`nudges` add to the 13 numbers of the motion."""
    sim = Simulation(vehicle, count)
    sim.update(properties)
    x = np.broadcast_to([1, 2, 1.6, 9, 1, -0.5, 0.1, -0.1, 0.2, 0.97, 0.3, 0.2, -1] + nudges
                        * np.ones(13), (count, 13))
    sim.reset(x[:, :3], x[:, 6:10], x[:, 3:6], x[:, 10:], usual_rpm(vehicle))
    return sim


def usual_rpm(vehicle):
    return np.where(vehicle.hover_rpm > 1, vehicle.hover_rpm, 0.6 * vehicle.max_rpm)


def commands(vehicle, seed=0):
    random = np.random.default_rng(seed)
    return np.r_[usual_rpm(vehicle) * random.uniform(0.9, 1.1, len(vehicle.rotors)),
                 random.uniform(-0.3, 0.3, len(vehicle.servos))]


def fly(sim, model, u, steps):
    sim.update(dict(zip(model.inputs, np.transpose(u), strict=True)))
    sim.step(steps=steps)
    return model.state_of(sim)
