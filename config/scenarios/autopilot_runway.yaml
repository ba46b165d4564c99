# The firmware takes an aeroplane off on its wheels in a crosswind, round a circuit, and down again.
version: 1
vehicle: aeroplane
xacro_args: {wheels: true}
duration: 300
autopilot:
  firmware: ardupilot
  mission:
    - {takeoff: 30}
    - {goto: [400, 0, 40]}
    - {goto: [400, 250, 40]}
    - {goto: [-400, 250, 30]}
    - {goto: [-400, 0, 25]}
    - {land: [0, 0]}
variables: {half_width: 10}
properties: {wind.y: 2, wind.turbulence: 0.3}
events:
  - {name: off its wheels, when: position.z > 1}
  - {name: brakes, when: time > 90 and wheel.2.load > 1 and velocity.x < 5, set: {wheels.brake: 0.5}}
  - {name: stopped, when: "wheels.brake > 0 and hypot(velocity.x, velocity.y) < 0.01", end: true}
expect:
  - name: it keeps to the runway
    always: abs(position.y) < half_width or position.z > 1
  - eventually: hypot(position.x, position.y - 250, position.z - 35) < 8
  - always: position.z > 0.5 or velocity.z > -2
  - at_end: wheel.0.load > 0 and wheel.1.load > 0 and wheel.2.load > 0 and abs(position.x) < 100
output:
  properties: [position.x, position.y, position.z, velocity.x, air.speed, attitude.roll, attitude.pitch, attitude.yaw,
               servo.4.angle, wheel.2.load]
