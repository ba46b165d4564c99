"""Random descriptions with every kind of part, and random worlds to fly them in."""

import re
from xml.etree import ElementTree

import numpy as np

from drone_sim import InputError
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.mass import INERTIA_ENTRIES
from support import CORNERS, words
from support.parts import joint

_ERRORS = {'delay': 0.02, 'noise': 0.01, 'bias': 0.01, 'bias_stddev': 0.01}
# By element: the attributes that it must have, and those that it may have, with usual values.
_SETTINGS = {
    'drag': ({'linear': 0.1}, {'quadratic': 0.02, 'parasitic': 0.02, 'angular': 0.002}),
    'contact': ({'friction': 0.7}, {'stiffness': 5e4, 'damping': 300}),
    'payload': ({'mass': 0.1, 'position': (0.02, 0.01, -0.02)}, {}),
    'slung_load': ({'mass': 0.15, 'length': 0.4},
                   {'hook': (0.01, 0.01, -0.03), 'radius': 0.03, 'drag': 0.01}),
    'buoyancy': ({'volume': 0.02}, {'center': (0.01, 0.01, 0.05)}),
    'wake': ({'ground_effect': 1}, {'downwash': 1}),
    'downwash': ({'area': 0.3, 'spread': 0.2}, {'focus': 0.1}),
    'battery': ({'capacity_ah': 0.05, 'voltage_full': 20, 'voltage_empty': 10},
                {'resistance': 0.05, 'efficiency': 0.75, 'idle_power': 5}),
    'esc': ({'expo': 0.6}, {'pwm_min': 1000, 'pwm_max': 2000, 'delay': 0.005}),
    'imu': ({'rate': 300}, {'delay': 0.01, 'drift_time': 5, **{
        f'{kind}_{name}': value for kind in ('gyro', 'accel') for name, value in (
            ('noise', 0.01), ('bias', (0.01,) * 3), ('bias_stddev', 0.01), ('drift', 0.01),
            ('vibration', 0.5), ('range', 30), ('noise_density', 1e-3), ('random_walk', 0.01))},
        'orientation_noise': 0.01}),
    'motion_capture': ({'rate': 90}, {**_ERRORS, 'bias': (0.1,) * 3, 'orientation_noise': 0.01}),
    'gnss': ({'rate': 40, 'home_latitude': 45, 'home_longitude': 10},
             {**_ERRORS, 'bias': (0.1,) * 3, 'drift': 1, 'drift_time': 5, 'velocity_noise': 0.1}),
    'magnetometer': ({'rate': 100}, {'earth_field': (1e-6, 2e-5, -4e-5), 'delay': 0.02,
                                     'noise': 1e-7, 'bias': (1e-7,) * 3, 'bias_stddev': 1e-7}),
    'barometer': ({'rate': 70}, {**_ERRORS, 'noise_density': 0.1, 'random_walk': 0.1}),
    'airspeed': ({'rate': 70}, _ERRORS),
    'range_finder': ({'rate': 70, 'max_range': 8}, {**_ERRORS, 'min_range': 0.01}),
    'optical_flow': ({'rate': 60}, {**_ERRORS, 'bias': (0.1,) * 2, 'gyro_noise': 0.01,
                                    'min_range': 0.01, 'texture': 0.7}),
    'camera': ({'rate': 10, 'max_range': 20}, {'min_range': 0.05, 'noise': 0.01}),
}
_ROTOR = {'min_rpm': 500, 'max_rpm': 9000, 'spin_inertia': 3e-5, 'drag_in_plane': 8e-5,
          'drag_axial': 1e-4, 'translational_lift': 2e-3, 'flapping': 2e-6, 'rolling_moment': 1e-6,
          'ground_effect': 3, 'km_per_rpm2': 2e-9}
_MOTOR = {'kv': 700, 'resistance': 0.15, 'idle_current': 0.6}
_SERVO = {'time_constant': 0.03, 'max_rate': 6, 'integral_gain': 3}
_WING = {'aspect_ratio': 6, 'lift_slope': 4, 'cl0': 0.2, 'cd0': 0.02, 'cm0': -0.03,
         'induced_drag': 0.06, 'broadside_drag': 1.2, 'stall_angle': 0.25}
_FLAP = {'control_chord': 0.3, 'control_lift': 1.5, 'control_moment': -0.4, 'control_drag': 0.2}
_USUAL = {
    **{f'{tag}.{name}': np.max(value) for tag, groups in _SETTINGS.items() for group in groups
       for name, value in group.items()},
    **{f'rotor.{name}': value for name, value in {
        **_ROTOR, **_MOTOR, 'pitch': 0.1, 'zero_thrust_airspeed': 25, 'command_rpm': 5000,
        'throttle': 0.6, 'pwm': 1600, 'known_loss': 0.5}.items()},
    **{f'servo.{name}': value for name, value in _SERVO.items()},
    'wind': 3, 'wind.gust': 3, 'wind.turbulence': 1, 'atmosphere.elevation': 1000,
    'setpoint.position': 1, 'servo.command': 0.4, 'center_of_mass': 0.01, 'inertia': 5e-4}
_MOUNTED = ('imu', 'gnss', 'magnetometer', 'barometer', 'airspeed', 'range_finder', 'camera',
            'motion_capture', 'optical_flow')


def _element(tag, attributes, children=''):
    return f'<{tag} ' + ' '.join(f'{name}="{value}"' for name, value in attributes.items()) + (
        f'>{children}</{tag}>')


def random_description(random, richness=0.5):
    """A URDF of about 1 kg. Each part is there with the chance `richness`."""
    def has():
        return random.random() < richness

    def near(usual, chance=1.0):
        return {name: words(np.multiply(value, random.uniform(0.8, 1.25, np.shape(value))))
                for name, value in usual.items() if random.random() < chance}

    def some(usual):
        return near(usual, 0.4)

    servos = ['tilt', 'flap'] if has() else []
    links = ['body', *servos[:1]]
    tags = {tag for tag in _SETTINGS if has()}
    has_motors = 'battery' in tags and has()
    parts = [_element('servo', {'joint': name, **some(_SERVO)}) for name in servos]

    hubs = [(f'{0.2 * x} {0.2 * y} 0.05', spin) for x, y, spin in CORNERS]
    hubs += [('0.2 -0.2 0', 'cw')] * has()  # under the first
    for index, (xyz, spin) in enumerate(hubs):
        thrust = [{'kf_per_rpm2': 1e-7}, {'ct': 0.1}, {'pitch': 0.1},
                  {'pitch': 0.1, 'kf_per_rpm2': 1e-7}, {}][random.integers(5)]
        rotor = {**near({'diameter': 0.23, **thrust}), **some(_ROTOR),
                 **(near(_MOTOR) if has_motors else {})}
        rotor |= {} if thrust else {'ct_table': '0 0.1 0.3 0.08 0.9 0'}
        rotor |= {} if 'km_per_rpm2' in rotor else some({'cp': 0.04})
        rotor |= some({'time_constant': 0.03}) | ({} if has_motors else near({'max_rpm': 9000}))
        parts.append(_element('rotor', {'link': links[-1] if index == 1 else 'body', 'xyz': xyz,
                                        'spin': spin, 'blades': random.integers(2, 4), **rotor}))

    flap = {'joint': 'flap'} if servos else {}
    if has():
        size = near({'chord': 0.1, **[{'span': 0.5}, {'area': 0.05}][random.integers(2)]})
        parts.append(_element('wing', {'link': random.choice(links), **size,
                                       **some(_WING), **flap, **(some(_FLAP) if flap else {})}))
    if has():
        parts.append(_element('lift_drag', {'link': random.choice(links), **flap,
                                            **near({'area': 0.02, 'cla': 3, 'alpha_stall': 0.3})}))
    if has():
        parts.append(_element(
            'aerodynamics', {'link': 'body', **near({'area': 0.04, 'span': 0.5, 'chord': 0.08})},
            _element('lift', near({'alpha': 4})) + _element('drag', near({'constant': 0.03}))
            + _element('surface', {**flap, 'pitch': -0.5}) * bool(flap)))

    for tag, (needed, optional) in _SETTINGS.items():
        for name in ['main', 'spare'][:1 + (tag == 'imu' and has())] if tag in tags else ():
            own = {**near(needed), **some(optional)}
            if tag in _MOUNTED:
                own |= {'link': random.choice(links), 'name': name}
            if tag == 'magnetometer' and 'gnss' not in tags:
                own |= near({'earth_field': optional['earth_field']})
            if tag == 'camera':
                own |= {'width': 8, 'height': 6, 'horizontal_fov': 1.5}
            parts.append(_element(tag, own))

    shapes = ['<geometry><box size="0.3 0.25 0.08"/></geometry>',
              '<geometry><cylinder radius="0.15" length="0.08"/></geometry>'][random.integers(2)]
    foot = '<origin xyz="0.1 0 -0.03"/><geometry><sphere radius="0.02"/></geometry>'
    return (
        '<robot name="random"><link name="body"><inertial>'
        f'<origin xyz="{words(random.normal(0, 0.005, 3))}"/>'
        + _element('mass', near({'value': 1}))
        + _element('inertia', near({'ixx': 0.015, 'iyy': 0.015, 'izz': 0.02}))
        + f'</inertial><collision>{shapes}</collision>' + f'<collision>{foot}</collision>' * has()
        + '</link>' + ''.join(joint(name, limit='lower="-0.5" upper="0.4"') for name in servos)
        + f'<drone_sim>{"".join(parts)}</drone_sim></robot>')


def vehicle_of(text):
    return vehicle_from_text(text, 'random.urdf')


def other_value(random, sim, name):
    """One that the property may well have, in place of the one that it has."""
    now, valid = sim[name][0], sim.properties[name].valid
    if valid.whole:
        return float(random.integers(valid.low, min(valid.high, 2) + 1))
    general = re.sub(r'\.(\d+|main|spare|[xyz]{1,2}$)', '', name)
    usual = now if 1e-30 < abs(now) < np.inf else _USUAL.get(general, 0.05)
    return float(np.clip(usual * random.uniform(0.6, 1.4), valid.low, valid.high))


def stating(text, sim, values):
    """The description, changed to state these properties. `sim` has the rest of any vector."""
    robot = ElementTree.fromstring(text)
    for name, value in values.items():
        element, attribute, components = _place_of(robot, name)
        whole = name.rpartition('.')[0]
        element.set(attribute, words([values.get(f'{whole}.{each}', sim[f'{whole}.{each}'][0])
                                      for each in components] or value))
        for other in {'kf_per_rpm2': ['ct'], 'km_per_rpm2': ['cp'],
                      'area': ['span'] * (element.tag == 'wing')}.get(attribute, ()):
            element.attrib.pop(other, None)
    for rotor in robot.iter('rotor'):
        if {'time_constant_up', 'time_constant_down'} <= {*rotor.attrib}:
            rotor.attrib.pop('time_constant', None)
    return ElementTree.tostring(robot, 'unicode')


def _place_of(robot, name):
    """The element and the attribute that state a property, and that attribute's components."""
    def child(parent, tag):
        found = parent.find(tag)
        return ElementTree.SubElement(parent, tag) if found is None else found

    block, (tag, *rest) = robot.find('drone_sim'), name.split('.')
    if tag in ('mass', 'center_of_mass', 'inertia'):
        return child(block, 'mass_properties'), tag, {
            'mass': '', 'center_of_mass': 'xyz', 'inertia': INERTIA_ENTRIES}[tag]
    if tag == 'surface':
        return block.find('aerodynamics/surface'), rest[-1], ''
    if tag == 'aerodynamics' and len(rest) == 2:
        return child(block.find(tag), rest[0]), rest[1], ''
    if rest[0].isdigit():
        element = block.findall(tag)[int(rest[0])]
        if tag == 'servo' and rest[1] in ('lower', 'upper'):
            element = robot.find(f'joint[@name="{element.get("joint")}"]/limit')
        return element, rest[1], ''
    element = block.find(f'{tag}[@name="{rest.pop(0)}"]') if rest[0] in ('main', 'spare') else (
        child(block, tag))
    if tag in _MOUNTED and 'link' not in element.attrib:
        element.set('link', 'body')
    return element, rest[0], 'xyz' * (len(rest) == 2)


def random_obstacle(random):
    """The keys of one that is about where the vehicles fly."""
    place = random.uniform((-0.8, -0.8, 0), (0.8, 0.8, 0.3))
    shapes = [{'box': random.uniform(0.3, 1.2, 3)}, {'sphere': {'radius': 0.3}},
              {'cylinder': {'radius': 0.5, 'length': 0.4}},
              {'terrain': {'heights': random.uniform(0.01, 0.2, (4, 4)), 'size': (3, 3)}}]
    keys = {'position': place, 'attitude': (0, 0, random.uniform(-3, 3)),
            **shapes[random.integers(4)]}
    if random.random() < 0.6:
        keys |= {'repeat': True, 'path': [{'time': 0.4, 'position': place * (-1, -1, 1)},
                                          {'time': 1, 'position': place}]}
    return keys


def random_start(random, count):
    """Arguments of a reset: at rest, or low enough to meet something soon."""
    if random.random() < 0.3:
        return {}
    return {'position': random.uniform((-0.5, -0.5, 0), (0.5, 0.5, 0.9), (count, 3)),
            'orientation': random.normal((0, 0, 0, 1), 0.1, (count, 4)),
            'velocity': random.normal((0, 0, -1), 1, (count, 3)),
            'angular_velocity': random.normal(0, 1, (count, 3)), 'rpm': random.uniform(0, 5000)}


def observe(sim):
    """All that can be read of a simulation or a handle, by name."""
    seen = {}
    for name in sim.properties:
        try:
            seen[name] = sim[name]
        except InputError:  # such as a sensor that is off
            seen[name] = np.full(len(seen['time']), np.nan)
    if sim.vehicle.optics:
        seen['image'] = sim.image()
    return seen


def differences(first, second, tolerance=0.0):
    """Between two results of `observe`. Without a tolerance, any bit counts."""
    return {name: (value, second[name]) for name, value in first.items()
            if value.tobytes() != second[name].tobytes() and not np.allclose(
                value, second[name], tolerance, 1e-3 * tolerance, equal_nan=True)}
