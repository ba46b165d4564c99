# A Crazyflie passes half a metre under another, which holds its position.
version: 1
vehicle: crazyflie
duration: 8
controller: position
initial: {position: [-1, 0, 1], trim: true}
neighbours:
  - [0, 0, 1.5]
events:
  - name: cross
    when: time >= 1
    set:
      setpoint.position.x: {to: 1, action: ramp, tc: 4}
expect:
  - eventually: downwash.force > 0.15 * mass * gravity
  - name: is pushed down
    eventually: position.z < 0.98
  - always: position.z > 0.85
  - at_end: abs(position.z - 1) < 0.005
output:
  properties: [position.x, position.z, downwash.force, rotor.0.rpm]
