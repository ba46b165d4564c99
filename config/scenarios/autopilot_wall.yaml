# A wall stands across the route. ArduPilot sees it with the lidar, and plans a way round.
version: 1
vehicle: ../../examples/autopilot_quad.urdf.xacro
world: wall
duration: 90
autopilot:
  firmware: ardupilot
  parameters:
    ardupilot: {WPNAV_SPEED: 300}
  mission: [{takeoff: 5}, {goto: [30, 0, 5]}, land]
events:
  - {name: mission done, when: autopilot.mission_done, end: true}
  - {name: hit the wall, when: collision.count > 0, delay: 1, end: true}
expect:
  - always: collision.count == 0
  - at_end: autopilot.mission_done and hypot(position.x - 30, position.y) < 1.5
