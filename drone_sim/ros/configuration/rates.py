"""The simulator's rates, which have to suit each other."""

from drone_sim.errors import InputError, warn
from drone_sim.ros.configuration.parameters import Parameters


def check_rates(parameters: Parameters) -> None:
    for slow, fast in (('command_rate', 'physics_rate'), ('publish_rate', 'physics_rate'),
                       ('tf_rate', 'publish_rate')):
        if parameters[slow] > parameters[fast]:
            raise InputError(f'The parameter {slow} is {parameters[slow]:g}, above the {fast} of '
                             f'{parameters[fast]:g}; lower the one, or raise the other.')
    if parameters['command_rate'] and not parameters['lockstep']:
        warn('The parameter command_rate has no effect without lockstep; set lockstep to true.')
    if 0 < timer_rate(parameters) < parameters['publish_rate']:
        warn(f'The publish_rate of {parameters["publish_rate"]:g} is above the command_rate of '
             f'{parameters["command_rate"]:g}, so the timer may act on an old state; for a flight '
             'that repeats, make the two equal.')
    if timer_rate(parameters) and not parameters['publish_clock']:
        raise InputError("With command_rate, /clock drives the controller's timer; leave "
                         'publish_clock at true.')


def timer_rate(parameters: Parameters) -> float:
    """That of the controller's timer, if lockstep goes by one."""
    return float(parameters['command_rate']) if parameters['lockstep'] else 0.0
