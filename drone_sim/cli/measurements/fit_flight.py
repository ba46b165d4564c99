"""Fit a description to flight logs, and write the fitted one."""

import argparse
import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from drone_sim.cli.arguments import print_remarks
from drone_sim.cli.measurements.log_arguments import add_flights, chosen_flights
from drone_sim.cli.progress import Progress
from drone_sim.errors import InputError
from drone_sim.files.output import refuse_existing, whole
from drone_sim.fit import effective
from drone_sim.fit.describe import described
from drone_sim.fit.estimate import Fit, held_out
from drone_sim.fit.physical import stages as physical
from drone_sim.fit.report import (
    HELD,
    Rows,
    Summary,
    delay_rows,
    estimate_rows,
    score_rows,
    write_report,
)
from drone_sim.fit.score import Score, Verdict, against_holding, score
from drone_sim.fit.unknowns import Unknowns, usual_names
from drone_sim.logs.flights import Flights
from drone_sim.simulation import Simulation
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.estimates import with_propellers_stated
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.summary import table

_PHYSICAL = 'The fitted constants are estimates of the real ones, fit for tuning a controller.'
_INCOMPLETE = 'The fitted constants are estimates of the real ones, but the fit is incomplete.'
_EFFECTIVE = ('These values are effective: they make this model predict these logs best, and are '
              'not measurements. This description is not for tuning.')
_MASS = 'They scale with the mass, which was taken to be {:g} kg; --set mass=KG changes it.'
_BY_GYRO = 'With no position, the inertia scales with kf, which was taken as it is stated.'
_FAR = ('A value is far from the stated one. If that is a surprise, check the mass, and the '
        'places, order and spins of the rotors.')
_WORSE_THAN_STATED = ('On the held-out flight, the fit is worse than the stated description; keep '
                      'that, or log more, with measured speeds.')
_DRIFTS = ('A real vehicle feels moments that this fit lacks, so its constants may be right all '
           'the same.')
_OFFSET = ('The IMU is now at {:.3f} {:.3f} {:.3f} m in the body frame, where the accelerometer '
           'seems to be; --fix imu keeps it.')


@dataclass(frozen=True, eq=False)
class _Fitted:
    text: str
    vehicle: Vehicle
    weather: dict[str, float]  # what was set, and is no part of a description
    rows: Rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flights(parser)
    parser.add_argument('--output', type=Path, required=True, metavar='FILE',
                        help='the URDF with physical constants; the report goes beside it, as '
                        '.html')
    parser.add_argument('--effective', type=Path, metavar='FILE',
                        help='also write the URDF that predicts the logs best; not for tuning')
    parser.add_argument('--overwrite', action='store_true', help='replace those files')
    for name, meaning in (('free', 'fit only these constants: kf,inertia,drag.linear.x'),
                          ('fix', 'keep these as they are stated')):
        parser.add_argument(f'--{name}', action='extend', default=[], metavar='NAMES',
                            type=lambda text: text.replace(',', ' ').split(), help=meaning)


def run(arguments: argparse.Namespace) -> None:
    page, *outputs = _paths(arguments)
    simulation, properties, flights = chosen_flights(arguments)
    stated, testing = simulation.vehicle, flights.starts(held_out(flights))
    fits = _fit(arguments, simulation, properties, flights)
    # A note says what could not be found.
    physical_caution = _INCOMPLETE if fits[0].notes else _PHYSICAL
    main = _describe(stated, properties, fits[0], physical_caution, outputs[0])
    fitted, predicting = {'fitted': main}, {}
    if arguments.effective:
        fitted['effective'] = _describe(stated, properties, fits[1], _EFFECTIVE, outputs[1])
        predicting['Effective constants, which are not for tuning'] = fitted['effective'].rows
    scores = {label: score(description.vehicle, description.weather, flights, testing)
              for label, description in fitted.items()}
    scores['as stated'] = score(stated, properties, flights, testing)
    scores[HELD] = score(None, {}, flights, testing)

    notes = [physical_caution, *_notes(fits[0], simulation, flights)]
    verdict = against_holding('The fitted description', scores['fitted'].mean(),
                              scores[HELD].mean(), flights)
    closing = [verdict.text] if verdict.is_good else [verdict.text, _DRIFTS]
    warnings = [_WORSE_THAN_STATED] if _is_worse_than_stated(scores, [*fitted][-1]) else []
    scores_title = (f'Mean error after {arguments.horizon:g} s, on {len(testing):,} starts that '
                    'were held out of the fit')
    delays = {"Delay from the rotors' speeds to the motion":
              delay_rows(flights, fits[0].delays)}
    summary = Summary(
        f'Fit of {stated.name}',
        Verdict(verdict.is_good and not warnings, ' '.join([*closing, *warnings])), scores_title,
        scores, [*notes, *flights.notes], {'Constants': main.rows, **predicting}, delays)
    with whole(page, *outputs, overwrite=arguments.overwrite) as drafts:
        for draft, description in zip(drafts[1:], fitted.values(), strict=True):
            draft.write_text(description.text, encoding='utf-8')
        write_report(drafts[0], summary, main.vehicle, main.weather, flights)

    means = {name: errors.mean() for name, errors in scores.items()}
    print(*table(main.rows), '', *notes, sep='\n')
    for title, rows in {**delays, **predicting, scores_title: score_rows(means, flights)}.items():
        print('', title, *table(rows), sep='\n')
    print('', *closing, f'The description is {outputs[0]}, and the report is {page}', sep='\n')
    if arguments.effective:
        print(f'The best predictor is {arguments.effective}')
    new = [warning for warning in main.vehicle.warnings if warning not in stated.warnings]
    print_remarks('warning', [*new, *warnings])


def _notes(fit: Fit, simulation: Simulation, flights: Flights) -> list[str]:
    notes = []
    if 'mass' not in fit.values:
        notes.append(_MASS.format(simulation['mass'][0]))
    if not flights.has_position and 'rotor.0.kf_per_rpm2' not in fit.values:
        notes.append(_BY_GYRO)
    if any(estimate.is_far for estimate in fit.estimates):
        notes.append(_FAR)
    return [*notes, *fit.notes, *_offset_note(fit)]


def _is_worse_than_stated(scores: Mapping[str, Score], label: str) -> bool:
    allowed = 1.05 * scores['as stated'].mean() + 0.02 * scores[HELD].mean()
    return bool((scores[label].mean() > allowed).sum() > 2)


def _fit(
    arguments: argparse.Namespace, simulation: Simulation, properties: Mapping[str, float],
    flights: Flights,
) -> list[Fit]:
    def unknowns(is_physical: bool) -> Unknowns:
        return Unknowns(simulation, usual_names(flights, is_physical), arguments.free,
                        [name for name in arguments.fix if name != 'imu'])

    wanted, is_held_out, vehicle = unknowns(True), held_out(flights), simulation.vehicle
    training = flights.starts(~is_held_out)
    if not len(flights.starts(is_held_out)) or len(training) < 2 * flights.steps:
        raise InputError(f'There are {flights.usable.sum() * flights.period:.2g} s of flight, too '
                         'little to fit on and hold some out; log more, or shorten --horizon.')
    if arguments.effective and not flights.has_position:
        raise InputError('--effective predicts the position, and these logs have none; leave it '
                         'out.')
    rounds = physical.ROUNDS + effective.ROUNDS * bool(arguments.effective)
    with Progress(rounds, 'rounds', after_s=1) as progress:
        fits = [physical.fit_physical(vehicle, properties, flights, ~is_held_out, wanted,
                                      progress.show)]
        if 'imu' in arguments.fix:
            fits[0] = replace(fits[0], imu_position=None)
        if arguments.effective:
            fits.append(effective.fit_effective(
                vehicle, properties, flights, training, unknowns(False),
                lambda done: progress.show(physical.ROUNDS + done)))
    return fits


def _describe(
    stated: Vehicle, properties: Mapping[str, float], fit: Fit, caution: str, path: Path,
) -> _Fitted:
    simulation, rows = Simulation(with_propellers_stated(stated)), estimate_rows(fit.estimates)
    simulation.update(properties)
    simulation.update(fit.values)
    text = described(simulation, {*properties, *fit.values}, '\n'.join([
        f'{Path(stated.source).name}, fitted by drone-sim fit flight.', caution, *table(rows),
        *_offset_note(fit)]), fit.imu_position)
    return _Fitted(text, vehicle_from_text(text, str(path)), {
        name: value for name, value in properties.items() if name not in fit.values}, rows)


def _offset_note(fit: Fit) -> list[str]:
    return [] if fit.imu_position is None else [_OFFSET.format(*fit.imu_position.round(3) + 0.0)]


def _paths(arguments: argparse.Namespace) -> list[Path]:
    """The report, and the descriptions. What could not be written is refused before any work."""
    outputs = [path for path in (arguments.output, arguments.effective) if path]
    for path in outputs:
        if path.suffix.lower() not in ('.urdf', '.xacro', '.xml') or (
                not os.access(path.parent, os.W_OK)):
            raise InputError(f'{path} cannot be written; name a .urdf file in a folder that '
                             'exists.')
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError('--output and --effective name one file; give each its own.')
    paths = [arguments.output.with_suffix('.html'), *outputs]
    if not arguments.overwrite:
        refuse_existing([*outputs, paths[0]])
    return paths
