"""Saying at the start what a firmware gets of the vehicle and of the user's parameters."""

from drone_sim.autopilot import GNSS
from drone_sim.autopilot.firmware import Firmware
from drone_sim.autopilot.options import Setup
from drone_sim.autopilot.readings.inventory import KINDS
from drone_sim.autopilot.status import Status
from drone_sim.autopilot.tuning.dialect import listed
from drone_sim.errors import warn

SKIPPED_FILE = 'skipped_parameters.txt'


def announce(kind: type[Firmware], setup: Setup, status: Status) -> None:
    readings, options, dialect = setup.readings, setup.options, kind.DIALECT
    if readings.kinds:
        status.tell(f'gets {", ".join(KINDS[name] for name in readings.kinds)}', 'note')
    for text in readings.left_out:
        warn(f'{kind.NAME} does not get {text}.')
    if readings.marker_camera and not readings.marker_camera.wanted_sheets():
        warn('No marker in the world has the id in landing_target.id; give one that does.')
    if not dialect:
        return
    if skipped := dialect.skipped(options):
        status.tell(f'takes {len(dialect.kept(options))} of the saved parameters, and skips '
                    f'{len(skipped)} that belong to the hardware (see {SKIPPED_FILE}): '
                    + listed(skipped), 'note')
    if dialect.flies_without_gnss(options) and options.navigation == GNSS:
        warn('The parameters are for a flight without GNSS, and this one has it; choose the '
             'navigation flow or motion_capture.')
    for device in dialect.missing_devices(setup):
        warn(f'The parameters use {device}, which {kind.NAME} does not get from '
             f'{setup.airframe.vehicle.name} in this world; describe that.')
