"""Parameters whose names differ between the versions of a firmware.

They are written before we can ask for its version, so they are written under all their names. A
firmware passes over the names that it doesn't have.
"""

from collections.abc import Mapping

from drone_sim.autopilot.overrides import number_text

# One parameter's names, each with the factor on the value that the first has.
_RENAMED: list[dict[str, float]] = [
    # ArduPilot 4.6, and 4.5
    {'GPS1_TYPE': 1, 'GPS_TYPE': 1},
    {'GPS2_TYPE': 1, 'GPS_TYPE2': 1},
    {'GPS1_DELAY_MS': 1, 'GPS_DELAY_MS': 1},
    *({f'GPS1_POS_{axis}': 1.0, f'GPS_POS1_{axis}': 1.0} for axis in 'XYZ'),
    # ArduPilot 4.6, and 4.7, which has degrees and metres for their hundredths
    {'ANGLE_MAX': 1, 'ATC_ANGLE_MAX': 0.01},
    {'Q_ANGLE_MAX': 1, 'Q_A_ANGLE_MAX': 0.01},
    *({f'{prefix}_ACCEL_{axis}_MAX': 1, f'{prefix}_ACC_{axis}_MAX': 0.01}
      for prefix in ('ATC', 'Q_A') for axis in 'RPY'),
    *({f'{prefix}_ACCZ_{term}': 1, f'{prefix}_D_ACC_{term}': 0.1}
      for prefix in ('PSC', 'Q_P') for term in 'PI'),
    {'WPNAV_SPEED': 1, 'WP_SPD': 0.01},
    {'RTL_ALT': 1, 'RTL_ALT_M': 0.01},
    # PX4 until March 2026, until September 2026, and since
    {'EKF2_GPS_DELAY': 1, 'SENS_GPS0_DELAY': 1, 'SENS_GNSS0_DELAY': 1},
    *({f'EKF2_GPS_POS_{axis}': 1.0, f'SENS_GPS0_OFF{axis}': 1.0, f'SENS_GNSS0_OFF{axis}': 1.0}
      for axis in 'XYZ')]
_FACTORS = {name: factors for factors in _RENAMED for name in factors}


def names_of(name: str) -> tuple[str, ...]:
    return tuple(_FACTORS.get(name, [name]))


def under_all_names(values: Mapping[str, str]) -> dict[str, str]:
    """A name that is given keeps its own value."""
    converted = {other: number_text(float(text) * factor / _FACTORS[name][name])
                 for name, text in values.items()
                 for other, factor in _FACTORS.get(name, {}).items()}
    return dict(values) | {name: text for name, text in converted.items() if name not in values}
