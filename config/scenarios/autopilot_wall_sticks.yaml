# The pilot flies straight at a wall. The firmware sees it with the lidar, and keeps clear:
# ArduPilot stops short, and PX4 may slide along it.
version: 1
vehicle: ../../examples/autopilot_quad.urdf.xacro
world: wall
duration: 35
autopilot:
  firmware: ardupilot
  mission: [{takeoff: 4}, {hold: 100}, land]
events:
  - {name: the pilot takes over, when: position.z > 3.7, delay: 2, set: {autopilot.mode: POSITION}}
  - {name: stick forward, when: autopilot.mode == POSITION, delay: 1, set: {rc.pitch: 0.4}}
  - {name: hit the wall, when: collision.count > 0, delay: 1, end: true}
expect:
  - always: collision.count == 0
  - eventually: position.x > 10 and abs(position.y) < 2
  - at_end: position.z > 2
