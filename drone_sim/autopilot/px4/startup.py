"""The scripts with which PX4 starts."""

from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.layout import Kind

# PX4 finds the parts of its start-up script on the PATH. Ours comes first, and then runs its own.
_START = """PATH="$PWD/hooks:$PATH"
PX4_SIM_MODEL=none_iris
unset PX4_SYS_AUTOSTART PX4_SIMULATOR PX4_SIM_HOSTNAME
PX4_SIM_HOST_ADDR={address}
rm -f parameters.bson parameters_backup.bson dataman
. etc/init.d-posix/rcS
mavlink start -x -u {port} -o {port_unused} -r 400000 -m custom
"""
# PX4 doesn't store a value that equals the default, and its script changes some defaults. So ours
# are set again after it. What came of them is read back, and not printed.
# Its ROS 2 topics are to be stamped by simulated time, and not by the agent's clock. A build
# without them lacks that parameter, so it is not among those that are read back.
_SIMULATOR_HOOK = """param set UXRCE_DDS_SYNCT 0 >/dev/null
{defaults}. ./parameters.sh >/dev/null
. etc/init.d-posix/px4-rc.simulator
. ./parameters.sh >/dev/null
"""


def _defaults(airframe: Airframe) -> str:
    """They also choose its controllers. Its airframes with wings would bring their own tuning."""
    if not airframe.is_plane:
        return ''
    return f'. etc/init.d/rc.{"fw" if airframe.kind is Kind.AEROPLANE else "vtol"}_defaults\n'


def startup_files(airframe: Airframe, address: str, station_port: int, is_scripted: bool,
                  ) -> dict[str, str]:
    """They also need parameters.sh."""
    return {
        'start.sh': _START.format(address=address, port=station_port,
                                  port_unused=station_port + 100),
        'hooks/px4-rc.simulator': _SIMULATOR_HOOK.format(defaults=_defaults(airframe)),
        'hooks/px4-rc.mavlink': '' if is_scripted else '. etc/init.d-posix/px4-rc.mavlink\n'}
