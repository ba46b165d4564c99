# The firmware takes a quadplane up on its rotors, round a circuit on its wings, and down again.
version: 1
vehicle: quadplane
duration: 240
autopilot:
  firmware: ardupilot
  mission:
    - {takeoff: 20}
    - {goto: [350, 0, 30]}
    - {goto: [350, 200, 30]}
    - {goto: [200, 100, 25]}
    - {land: [0, 0]}
properties: {wind.x: -3, wind.turbulence: 0.5}
events:
  - {name: on its wings, when: air.speed > 12 and rotor.0.rpm < 100}
  - {name: done, when: autopilot.mission_done, end: true}
expect:
  - eventually: hypot(position.x - 350, position.y - 100) < 30 and rotor.0.rpm < 100
  - always: position.z > 15 or hypot(position.x, position.y) < 30
  - at_end: autopilot.mission_done and on_ground and hypot(position.x, position.y) < 2
