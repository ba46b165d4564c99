# A Crazyflie hovers on less speed near the ground.
version: 1
vehicle: crazyflie
duration: 14
controller: position
initial: {position: [0, 0, 1], trim: true}
variables: {free_rpm: 0}
events:
  - name: descend
    when: time >= 1
    set:
      free_rpm: rotor.0.rpm
      setpoint.position.z: {to: 0.05, action: ramp, tc: 4}
expect:
  - always: not on_ground
  - name: hovers on 3% less speed at 5 cm
    at_end: 0.965 < rotor.0.rpm / free_rpm < 0.975
output:
  properties: [position.z, rotor.0.rpm]
