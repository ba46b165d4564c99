"""The names that ArduPilot's versions have for the same parameter."""

from drone_sim.autopilot.parameters import Renamed

RENAMED = Renamed([
    # 4.6, and 4.5
    {'GPS1_TYPE': 1, 'GPS_TYPE': 1},
    {'GPS2_TYPE': 1, 'GPS_TYPE2': 1},
    {'GPS1_DELAY_MS': 1, 'GPS_DELAY_MS': 1},
    *({f'GPS1_POS_{axis}': 1, f'GPS_POS1_{axis}': 1} for axis in 'XYZ'),
    # 4.7, and 4.6, in which the type 0 also takes the receiver away
    {'SIM_GPS1_ENABLE': 1, 'SIM_GPS_TYPE': 1},
    # 4.6, and 4.7, which has degrees and metres for their hundredths
    {'ANGLE_MAX': 1, 'ATC_ANGLE_MAX': 0.01},
    {'Q_ANGLE_MAX': 1, 'Q_A_ANGLE_MAX': 0.01},
    *({f'{prefix}_ACCEL_{axis}_MAX': 1, f'{prefix}_ACC_{axis}_MAX': 0.01}
      for prefix in ('ATC', 'Q_A') for axis in 'RPY'),
    *({f'{prefix}_ACCZ_{term}': 1, f'{prefix}_D_ACC_{term}': 0.1}
      for prefix in ('PSC', 'Q_P') for term in 'PI'),
    *({f'RNGFND{number}_{end}_CM': 1, f'RNGFND{number}_{end}': 0.01}
      for number in range(1, 5) for end in ('MIN', 'MAX')),
    {'WPNAV_SPEED': 1, 'WP_SPD': 0.01},
    {'RTL_ALT': 1, 'RTL_ALT_M': 0.01}])
