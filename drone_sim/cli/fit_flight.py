"""Fit a description to flight logs, and write the fitted one."""

import argparse
import os
from pathlib import Path

from drone_sim.cli.arguments import print_remarks
from drone_sim.cli.logs import add_flights, chosen_flights
from drone_sim.cli.progress import Progress
from drone_sim.errors import InputError
from drone_sim.files.output import refuse_existing, whole
from drone_sim.fit.describe import described
from drone_sim.fit.estimate import ROUNDS, estimate, held_out
from drone_sim.fit.report import CAUTION, HELD, estimate_rows, score_rows, write_report
from drone_sim.fit.score import score
from drone_sim.fit.unknowns import Unknowns
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.summary import table

_MASS = 'They scale with the mass, which was taken to be {:g} kg; --set mass=KG changes it.'
_FAR = ('A value that is far from the stated one stands in for something that the model lacks, '
        'and those fitted with it follow it. Check the mass, and the order and spins of the '
        'rotors.')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flights(parser)
    parser.add_argument('--output', type=Path, required=True, metavar='FILE',
                        help='the fitted URDF; the report goes beside it, as .html')
    parser.add_argument('--overwrite', action='store_true', help='replace those two files')
    for name, meaning in (('free', 'fit only these constants: kf,inertia,drag.linear.x'),
                          ('fix', 'keep these as they are stated')):
        parser.add_argument(f'--{name}', action='extend', default=[], metavar='NAMES',
                            type=lambda text: text.replace(',', ' ').split(), help=meaning)


def run(arguments: argparse.Namespace) -> int:
    output, page = arguments.output, _report_path(arguments.output, arguments.overwrite)
    simulation, properties, flights = chosen_flights(arguments)
    unknowns = Unknowns(simulation, flights.is_commanded, arguments.free, arguments.fix)
    stated, is_held_out = simulation.vehicle, held_out(flights)
    training, testing = flights.starts(~is_held_out), flights.starts(is_held_out)
    if not len(testing) or len(training) < 2 * flights.steps:
        raise InputError(f'There are {flights.usable.sum() * flights.period:.2g} s of flight, too '
                         'little to fit on and hold some out; log more, or shorten --horizon.')
    with Progress(ROUNDS, 'rounds', after_s=1) as progress:
        estimates, values = estimate(stated, properties, flights, training, unknowns,
                                     progress.show)

    rows = estimate_rows(estimates)
    notes = [CAUTION, *[_MASS.format(simulation['mass'][0])] * ('mass' not in values),
             *[_FAR] * any(each.is_far for each in estimates)]
    simulation.update(values)
    text = described(simulation, {*properties, *values}, '\n'.join([
        f'{Path(stated.source).name}, fitted by drone-sim fit flight.', CAUTION, *table(rows)]))
    fitted = vehicle_from_text(text, str(output))
    # A description holds no weather, so what was set is set again, unless it has been fitted.
    unfitted = {name: value for name, value in properties.items() if name not in values}
    scores = {'fitted': score(fitted, unfitted, flights, testing),
              'as stated': score(stated, properties, flights, testing),
              HELD: score(None, {}, flights, testing)}
    title = (f'Mean error after {arguments.horizon:g} s, on {len(testing):,} starts that were '
             'held out of the fit')
    errors = score_rows({name: each.mean() for name, each in scores.items()})
    with whole(output, page, overwrite=arguments.overwrite) as drafts:
        drafts[0].write_text(text, encoding='utf-8')
        write_report(drafts[1], f'Fit of {stated.name}', {title: errors, 'Constants': rows},
                     [*notes, *flights.notes], scores, fitted, unfitted, flights)
    print(*table(rows), '', *notes, '', title, *table(errors), '',
          f'The description is {output}, and the report is {page}', sep='\n', flush=True)
    print_remarks('warning', [each for each in fitted.warnings if each not in stated.warnings])
    if (scores['fitted'].mean() > 1.05 * scores['as stated'].mean()).sum() > 2:
        print_remarks('warning', ['On the held-out flight, the fit is worse than the stated '
                                  'description; log longer and livelier flights.'])
    return 0


def _report_path(output: Path, overwrite: bool) -> Path:
    """Refuses what could not be written, before any work is spent."""
    if output.suffix.lower() not in ('.urdf', '.xacro', '.xml') or (
            not os.access(output.parent, os.W_OK)):
        raise InputError(f'{output} cannot be written; name a .urdf file in a folder that exists.')
    page = output.with_suffix('.html')
    if not overwrite:
        refuse_existing([output, page])
    return page
