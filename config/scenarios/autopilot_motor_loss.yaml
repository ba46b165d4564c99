# A hexacopter loses a motor during a mission, and its firmware is not told.
version: 1
vehicle: f450_hexa
xacro_args: {mass: 0.7}
duration: 120
autopilot:
  firmware: ardupilot
  mission: [{takeoff: 10}, {goto: [40, 0, 10]}, {hold: 5}, land]
events:
  - name: rotor 0 fails
    when: position.x > 15
    set: {rotor.0.efficiency: 0}
  - {name: done, when: autopilot.mission_done, end: true}
expect:
  - always: autopilot.mission_item != 2 or position.z > 7
  - always: velocity.z > -3
  - at_end: autopilot.mission_done and hypot(position.x - 40, position.y) < 3
