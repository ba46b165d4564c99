"""An aircraft of JSBSim with every kind of component, and inputs that exercise them."""

import numpy as np

from support.jsbsim_files import aircraft_file, keeping

X, Y, ON = '<input>test/x</input>', '<input>-test/y</input>', 'test/on'
CLIP = '<clipto><min>-0.4</min><max>0.7</max></clipto>'
STEPS, DT = 400, 1 / 120
PLACES = ''.join(f'<{name} unit="DEG">{path}</{name}>' for name, path in (
    ('target_latitude', 'test/x'), ('target_longitude', 'test/y'),
    ('source_latitude', 'test/far'), ('source_longitude', 'test/y2')))


def numbers(**values):
    return ''.join(f'<{name}>{value}</{name}>' for name, value in values.items())


def traverse(*settings):
    return '<traverse>{}</traverse>'.format(''.join(
        f'<setting>{numbers(position=position, time=time)}</setting>'
        for position, time in settings))


# The tag with its attributes, and what it holds.
COMPONENTS = {
    'summer': ('summer', X + Y + numbers(bias=0.2) + CLIP),
    'gain': ('pure_gain', X + numbers(gain='-test/y')),
    'moving-clip': ('pure_gain', X + '<clipto><min>test/y</min><max>0.5</max></clipto>'),
    'cyclic-clip': ('pure_gain', X + CLIP.replace('<clipto', '<clipto type="cyclic"')),
    'scheduled': ('scheduled_gain', X + numbers(gain=2) + '<table><independentVar>test/y'
                  '</independentVar><tableData>-1 3\n0.5 1</tableData></table>'),
    'scale': ('aerosurface_scale', X + f'<range>{numbers(min=-20, max=30)}</range><gain>2</gain>'),
    'uncentred': ('aerosurface_scale', X + f'<domain>{numbers(min=-2, max=1)}</domain><range>'
                  f'{numbers(min=1, max=4)}</range><zero_centered>false</zero_centered>'),
    'deadband': ('deadband', X + numbers(width=0.5, gain=3)),
    'switch': ('switch', '<default value="test/y"/><test logic="OR" value="3">test/x gt 0.8\n'
               '<test>test/y &lt; 0\ntest/on == 1</test></test>'
               '<test value="-test/x">test/x LE test/y</test>'),
    'late-switch': ('switch', '<default value="0"/><test value="1">test/x > 0.1</test>'
                    '<delay type="frames">4</delay>'),
    'function': ('fcs_function', X + '<function><cos><p>test/y</p></cos></function>'),
    'angle': ('angle unit="DEG"', '<source_angle>test/x</source_angle>'
              '<target_angle>test/turn</target_angle>'),
    'lag': ('lag_filter', X + numbers(c1=5) + CLIP),
    'changing-lag': ('lag_filter', X + numbers(c1='test/rate')),
    'washout': ('washout_filter', X + numbers(c1=2)),
    'lead-lag': ('lead_lag_filter', X + numbers(c1=2, c2=3, c3=0.5, c4=4)),
    'second-order': ('second_order_filter', X + numbers(c1=0.3, c2=2, c3=40, c4=1, c5=4, c6=50)),
    'pid': ('pid', X + numbers(kp=2, ki=3, kd=0.1, trigger='test/trigger')),
    'standard-pid': ('pid type="standard"', X + numbers(kp=2, kd=0.1, pvdot='test/y')
                     + '<ki type="ab3">3</ki>' + numbers(trigger='test/trigger')),
    'rectangles': ('pid', X + '<ki type="rect">test/y</ki>'),
    'integrator': ('integrator', X + numbers(c1=2) + CLIP),
    'actuator': ('actuator', X + numbers(lag=20, rate_limit=2, deadband_width=0.1, bias=0.05,
                                         hysteresis_width=0.2, delay=0.05) + CLIP),
    'one-way-limit': ('actuator', X + '<rate_limit sense="decr">test/rate</rate_limit>'),
    'flaps': ('kinematic', X + traverse((0, 0), (10, 0.3), (15, 0.05), (30, 0.2))),
    'gear': ('kinematic', X + '<noscale/>' + traverse((-0.5, 0), (0.8, 0.6))),
    'sensor': ('sensor', X + numbers(lag=30, gain=1.1, delay=0.03) + '<quantization name="count">'
               + numbers(bits=5, min=-1.03, max=1) + '</quantization>'),
    'turns': ('linear_actuator', '<input>test/cyclic-clip</input>' + numbers(
        module=1.1, hysteresis=0.02, gain=2, lag=30, reset='test/trigger')),
    'ratchet': ('linear_actuator', X + numbers(module=10, versus=1, set=ON)),
    # The first reads the second before that is written, and the third reads itself.
    'early': ('pure_gain', '<input>test/later</input>'), 'later': ('pure_gain', X),
    'tally': ('summer', X + '<input>test/tally</input>'),
    # A property that is written twice, and read before, between and after.
    'before': ('pure_gain', '<input>test/shared</input>'),
    'first': ('pure_gain', X + '<output>test/shared</output>'),
    'between': ('lag_filter', '<input>test/shared</input><c1>9</c1>'),
    'second': ('summer', Y + '<input>test/shared</input><output>test/shared</output>'),
    'degrees': ('pure_gain', X + '<output>fcs/rudder-pos-deg</output>'),
    'size': ('pure_gain', '<input>fcs/mag-rudder-pos-rad</input>'),
}
FAR = {'bearing': ('waypoint_heading unit="DEG"', PLACES),
       'distance': ('waypoint_distance unit="M"', PLACES)}
SOMETIMES = {'gated-gain': ('pure_gain', X), 'gated-lag': ('lag_filter', X + numbers(c1=5))}
SELDOM = {'slow-gain': ('pure_gain', X), 'slow-lag': ('lag_filter', X + numbers(c1=5))}
DISTRIBUTORS = ''.join(
    f'<distributor name="test/{kind}" type="{kind}"><case><test>test/x gt 0</test>'
    f'<property value="test/y">test/{kind}-a</property></case><case><test>test/y gt 0</test>'
    f'<property value="2">test/{kind}-a</property></case></distributor>'
    for kind in ('inclusive', 'exclusive'))
FUNCTIONS = ('<function name="test/pre"><p>test/later</p></function>'
             '<function name="test/post" type="post"><p>test/later</p></function>')
OUTPUTS = [*(f'test/{name}' for name in (*COMPONENTS, *FAR, *SOMETIMES, *SELDOM, 'shared', 'pre',
                                         'post', 'inclusive-a', 'exclusive-a')),
           'test/actuator/saturated', 'fcs/count']


def channel(components, attribute='', more=''):
    text = ''.join(f'<{tag} name="test/{name}">{body}</{tag.split()[0]}>'
                   for name, (tag, body) in components.items())
    return f'<channel name="c" {attribute}>{text}{more}</channel>'


def inputs_at(step):
    """They rest at first, since JSBSim starts its filters at 0 and we at their inputs."""
    time = max(step - 10, 0) * DT
    x = np.sin(5 * time) + (0.6 if 1 < time < 2 else 0)
    return {'test/x': x, 'test/y': np.sin(3.1 * time), ON: float(not 0.5 < time < 1.2),
            'test/trigger': (1.5 < time < 1.8) - (2.5 < time < 2.6), 'test/rate': 1 + time,
            'test/turn': 4 * time}


def every_component(folder):
    declared = ''.join(f'<property value="{value}">{path}</property>' for path, value in {
        **inputs_at(0), 'test/inclusive-a': 0, 'test/exclusive-a': 0.3, 'test/far': 1.5,
        'test/y2': -1.2}.items())
    system = (declared + FUNCTIONS + channel(COMPONENTS | FAR, more=DISTRIBUTORS)
              + channel(SOMETIMES, f'execute="{ON}"') + channel(SELDOM, 'execrate="3"'))
    return aircraft_file(folder, keeping(OUTPUTS) + f'<system>{system}</system>')
