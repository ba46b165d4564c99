"""The names that PX4's versions have for the same parameter."""

from drone_sim.autopilot.parameters import Renamed

RENAMED = Renamed([
    # Until November 2025, and the two that have its place
    {'MNT_RANGE_PITCH': 1, 'MNT_MAX_PITCH': 0.5, 'MNT_MIN_PITCH': -0.5},
    # Until March 2026, until September 2026, and since
    {'EKF2_GPS_DELAY': 1, 'SENS_GPS0_DELAY': 1, 'SENS_GNSS0_DELAY': 1},
    *({f'EKF2_GPS_POS_{axis}': 1, f'SENS_GPS0_OFF{axis}': 1, f'SENS_GNSS0_OFF{axis}': 1}
      for axis in 'XYZ')])
