# Drop a load that the controller knows nothing of.
version: 1
vehicle: f450
duration: 8
controller: position
initial: {position: [0, 0, 3], trim: true}
properties: {payload.mass: 0.3, payload.position.x: 0.04, payload.position.z: -0.08}
events:
  - name: drop
    when: time >= 4
    set: {payload.mass: 0}
expect:
  - name: the drop makes it rise
    eventually: position.z > 3.02
    during: [4, 5]
  - always: abs(position.z - 3) < 0.25
  - at_end: abs(position.z - 3) < 0.01 and abs(rotor.0.rpm - 4899.19) < 1
output:
  properties: [position.z, mass, attitude.pitch, rotor.0.rpm, rotor.1.rpm]
