"""What PX4's parameters are for, by their names."""

from drone_sim.autopilot.px4.versions import RENAMED
from drone_sim.autopilot.tuning.dialect import Dialect

_HARDWARE = (
    # The board, its ports, and what hangs on them
    'SYS_', 'SER_', 'UAVCAN', 'CYPHAL', 'UXRCE_', 'XRCE_', 'ZENOH', 'OSD_', 'MSP_', 'TEL_',
    'ADSB_', 'TRIG_', 'CAM_', 'PD_', 'SDLOG_', 'SIM_', 'SIH_', 'LND_FLIGHT_T', '_HASH_CHECK',
    'CBRK_(BUZZER|IO_SAFETY|SUPPLY|USB)',
    r'COM_(CPU_MAX|RAM_MAX|POWER_COUNT|FLIGHT_UUID|MODE\d_HASH|PARACHUTE)',
    'COM_ARM_(SDCARD|HFLT|ODID|AUTH|CHK_ESCS)',
    # The radio and the telemetry
    r'RC\d*_', 'COM_RC_IN_MODE', 'MAV_',
    # The outputs. It invents its ESCs' speeds and currents, so nothing may depend on those.
    'PWM_', 'DSHOT', 'MOT_POLE', 'CA_(ROTOR|AIRFRAME|SV_CS|SV_TL|R_REV)', 'VT_TYPE',
    'VT_TILT_', 'TRIM_(ROLL|PITCH|YAW)',
    'MNT_(MODE|RANGE|OFF|MAV|MIN_PITCH|MAX_PITCH)', 'FD_(ACT|ESCS)_', 'IMU_GYRO_DNF_EN',
    # Nobody throws it, so it takes off from the ground.
    'RWTO_TKOFF', 'FW_LAUN_',
    # The sensors, their calibration, and the choice among them
    'CAL_', 'TC_', 'SENS_', 'GPS_', 'ASPD_(SCALE|PRIMARY)', 'IMU_(INTEG_RATE|GYRO_RATEMAX)',
    'EKF2_(MULTI|HGT_REF|RNG_PITCH|MAG_DECL|(GPS|EV|OF)_CTRL|GPS_YAW|.*_POS_[XYZ]$|.*_DELAY$)',
    r'BAT\d_', 'BAT_(?!.*_THR|AVRG)', 'COM_FLTT_LOW_ACT')

DIALECT = Dialect(
    RENAMED,
    gains='MC_(ROLL|PITCH|YAW).*|FW_[RPY]R_.*|FW_[RP]_TC|IMU_.*_CUTOFF|MPC_TILTMAX_AIR'
    '|NPFG_PERIOD|VT_FW_DIFTHR_S_.*',
    hardware=_HARDWARE,
    devices={'BAT1_N_CELLS': 'battery', 'CP_DIST': 'lidar'},
    no_gimbal=('MNT_MODE_IN', -1), without_gnss=('EKF2_GPS_CTRL', (0,)),
    named_devices={'EKF2_OF_CTRL': 'flow', 'EKF2_EV_CTRL': 'motion_capture'})
