# The quad is sent to a height that its tether doesn't allow, until the tether is cut.
version: 1
vehicle: tethered_quad.urdf.xacro
duration: 10
controller: position
properties: {setpoint.position.z: 3}
events:
  - {name: cut, when: time >= 5, set: {tether.stiffness: 0}}
expect:
  - name: the tether holds it
    always: position.z < 2.5 or time >= 5
  - name: the radio finds it
    at_end: abs(uwb.east.range - hypot(10, 3)) < 0.2
output:
  properties: [position.z, tether.tension, uwb.east.range]
