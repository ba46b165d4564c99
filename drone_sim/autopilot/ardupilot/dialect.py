"""What ArduPilot's parameters are for, by their names."""

from drone_sim.autopilot.ardupilot.versions import RENAMED
from drone_sim.autopilot.tuning.dialect import Dialect

_HARDWARE = (
    # The board, its ports, and what hangs on them
    'BRD_', 'CAN_', 'SERIAL', 'NET_', 'DDS_', 'SCR_', 'OSD', 'VTX_', 'MSP_', 'NTF_', 'RELAY',
    'RSSI_', 'FRSKY_', 'BTN_', 'DID_', 'ADSB_', 'AIS_', 'EFI_', 'GEN_', 'TEMP', 'TCAL', 'EAHRS_',
    'KDE_', 'NMEA_', 'BCN_', 'CAM', 'GRIP_', 'WINCH_', 'CHUTE_', 'LGR_', 'SPRAY_', 'STAT_',
    'FORMAT_VERSION', 'SCHED_', 'FSTRATE_', 'LOG_(?!BITMASK)', 'SIM_',
    '(MIS|FENCE|RALLY)_TOTAL',
    # The radio and the telemetry
    r'RC\d*_(?!FS_)', 'RCMAP_', 'SYSID_', r'MAV\d*_', r'SR\d+_', 'GCS_', 'TELEM_',
    '(THR_FS|FS_THR)_VAL',
    # The outputs. How fast a real ESC idles is not simulated.
    '(Q_)?TKOFF_RPM_', 'Q_RC_SPEED', 'ICE_',
    'SERVO', '(Q_)?FRAME_', '(MOT|Q_M)_PWM_', 'ESC_', r'RPM\d', 'Q_TILT_(ENABLE|MASK|TYPE)',
    'Q_TILT_YAW_ANGLE', '(MOT|Q_M)_YAW_SV_ANGLE',
    'Q_TAILSIT_(ENABLE|MOTMX)', r'MNT\d?_(TYPE|DEVID|(ROLL|PITCH|YAW)_M|ANGM)',
    # Nobody throws it, so it takes off from the ground.
    'TKOFF_(THR_MINACC|THR_MINSPD|ACCEL_CNT)',
    # The sensors, their calibration, and the choice among them
    'COMPASS_(?!ENABLE)', 'BARO', 'GND_(ABS|TEMP|PRIM|EXT|PROBE)', 'GPS(?!_HDOP)', 'ARSPD(?!_FBW)',
    r'INS\d', r'INS_(ACC|GYR)\d?(OFFS|SCAL|_)', 'INS_(POS|TCAL|USE|ENABLE|FAST|GYRO_RATE)',
    'INS_(LOG|RAW)', 'AHRS_(ORIENT|TRIM|CUSTOM|ORIGIN|EKF_TYPE)', 'CUST_ROT',
    r'EK\d_(ENABLE|IMU_MASK|PRIMARY|AFFINITY|SRC|FLOW_DELAY)', 'RNGFND(?!_LAND|_LND)',
    'FLOW_', r'PRX\d?_(TYPE|ORIENT|YAW)', 'VISO_(TYPE|POS_[XYZ]|ORIENT|SCALE|DELAY)',
    'PLND_(TYPE|BUS|CAM_POS|YAW_ALIGN|ORIENT|LAG)', 'BATT[^_]',
    'BATT_(MONITOR|.*_PIN|VOLT_MULT|AMP_|VLT_|I2C|SHUNT|SERIAL|SUM_|ESC_|MAX_AMPS)',
    '(MOT|Q_M|FWD)_BAT_IDX', 'Q_TRIM_PITCH')

DIALECT = Dialect(
    RENAMED,
    gains=r'(ATC|PSC|Q_A|Q_P)_.*|(RLL|PTCH|YAW)(_RATE|2SRV)_.*|(Q_)?ANGLE_MAX|INS_GYRO_FILTER'
    '|SCALING_SPEED|MIXING_GAIN|NAVL1_PERIOD',
    hardware=_HARDWARE,
    devices={'BATT_MONITOR': 'battery', 'RNGFND1_TYPE': 'range_finders', 'FLOW_TYPE': 'flow',
             'VISO_TYPE': 'motion_capture', 'PRX1_TYPE': 'lidar', 'MNT1_TYPE': 'gimbal',
             'PLND_ENABLED': 'marker_camera'},
    no_gimbal=('MNT1_TYPE', 0), without_gnss=('EK3_SRC1_POSXY', (0, 6)))
