# The pilot takes over from the mission, and then the radio is lost. The firmware flies home.
version: 1
vehicle: f450
duration: 90
autopilot:
  firmware: ardupilot
  parameters:
    ardupilot: {FS_THR_ENABLE: 1}
    px4: {NAV_RCL_ACT: 2, RTL_RETURN_ALT: 8.0}
  mission: [{takeoff: 5}, {goto: [40, 0, 5]}, land]
variables: {lost_at: 0}
events:
  - {name: the pilot takes over, when: position.x > 10, set: {autopilot.mode: POSITION}}
  - {name: radio lost, when: autopilot.mode == POSITION, delay: 5, set: {rc.failed: 1}}
  - {name: note the time, when: rc.failed, set: {lost_at: time}}
  - {name: down, when: on_ground and rc.failed, delay: 2, end: true}
expect:
  - eventually: autopilot.mode == POSITION and not rc.failed
  - always: autopilot.mode != RETURN or rc.failed
  - eventually: autopilot.mode == RETURN and time < lost_at + 8
  - at_end: on_ground and hypot(position.x, position.y) < 2
