# Fly to a platform and land on it.
version: 1
vehicle: f450
world: yard
duration: 9
controller: position
properties: {range_finder.rate: 50, range_finder.max_range: 10}
events:
  - {name: take off, when: time >= 0.2, set: {setpoint.position.z: 1.5}}
  - {name: cross, when: position.z > 1.2, set: {setpoint.position.x: 2}}
  - name: descend
    when: time >= 4.5
    set: {setpoint.position.z: {to: 0.4, action: ramp, tc: 2.5}}
  - {name: touchdown, when: collision.active}
expect:
  - {name: the beam finds the platform, always: abs(range_finder.range - 1) < 0.05, during: [4, 4.5]}
  - {name: it touches nothing on the way, always: collision.count == 0, during: [0, 6]}
  - at_end: on_ground and abs(position.z - 0.52) < 0.01
output:
  properties: [position.x, position.z, setpoint.position.z, range_finder.range, collision.active]
