# The pilot flies straight at a wall. The firmware sees it with the lidar, and stops short.
version: 1
vehicle: ../../examples/autopilot_quad.urdf.xacro
world: wall
duration: 35
autopilot:
  firmware: ardupilot
  parameters:
    px4: {CP_GUIDE_ANG: 0.0}    # Or it would steer past the wall.
  mission: [{takeoff: 4}, {hold: 100}, land]
events:
  - {name: the pilot takes over, when: position.z > 3.7, delay: 2, set: {autopilot.mode: POSITION}}
  - {name: stick forward, when: autopilot.mode == POSITION, delay: 1, set: {rc.pitch: 0.4}}
  - {name: hit the wall, when: collision.count > 0, delay: 1, end: true}
expect:
  - always: collision.count == 0
  - at_end: 10 < position.x < 14.5 and position.z > 2
