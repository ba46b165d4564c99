# Catch up with a deck that drives along x at 1 m/s, and land on it.
version: 1
vehicle: f450
world: moving_deck
duration: 12
controller: position
events:
  - {name: take off, when: time >= 0.2, set: {setpoint.position.z: 1.5}}
  - name: follow the deck
    when: time >= 1.5
    firing: continuous
    set: {setpoint.position.x: 3 + time, setpoint.velocity.x: 1}
  - name: descend
    when: time >= 7
    set: {setpoint.position.z: {to: 0.3, action: ramp, tc: 2.5}}
  - {name: touchdown, when: collision.active}
expect:
  - {name: it touches nothing on the way, always: collision.count == 0, during: [0, 8]}
  - name: it rides on the deck
    at_end: on_ground and abs(position.z - 0.52) < 0.01 and abs(velocity.x - 1) < 0.01
  - {name: in the middle, at_end: abs(position.x - 3 - time) < 0.1}
output:
  properties: [position.x, setpoint.position.x, position.z, velocity.x, collision.active]
