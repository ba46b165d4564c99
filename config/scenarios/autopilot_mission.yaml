# A real firmware flies a triangle in gusty wind. For PX4, add: --set autopilot.firmware=px4
version: 1
vehicle: f450
duration: 120
autopilot:
  firmware: ardupilot
  mission: [{takeoff: 10}, {goto: [30, 0, 10]}, {goto: [30, 20, 15]}, {goto: [0, 0, 10]}, land]
properties: {wind.x: 4, wind.y: 3, wind.turbulence: 1}
events:
  - {name: done, when: autopilot.mission_done, end: true}
expect:
  - eventually: hypot(position.x - 30, position.y - 20, position.z - 15) < 3
  - always: hypot(position.x - estimate.position.x, position.y - estimate.position.y) < 2
  - at_end: autopilot.mission_done and hypot(position.x, position.y) < 1.5
sweep:
  vary:
    wind.x: [0, 4, 8]
    payload.mass: [0, 0.3]
