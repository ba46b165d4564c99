# The GNSS receiver loses its fix during a mission, and the firmware flies on by its IMU.
version: 1
vehicle: f450
duration: 120
autopilot:
  firmware: ardupilot
  mission: [{takeoff: 10}, {goto: [80, 0, 10]}, land]
variables: {outage: 3}
events:
  - {name: fix lost, when: position.x > 20, set: {gnss.failed: 1}}
  - {name: fix is back, when: gnss.failed, delay: outage, set: {gnss.failed: 0}}
  - {name: done, when: autopilot.mission_done, end: true}
expect:
  - always: hypot(position.x - estimate.position.x, position.y - estimate.position.y) < 3
  - at_end: autopilot.mission_done and hypot(position.x - 80, position.y) < 1.5
sweep:
  vary:
    outage: [1, 3, 6, 12]
