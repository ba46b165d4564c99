# Betaflight arms, climbs, hovers in angle mode, and then follows a roll rate in acro mode.
version: 1
vehicle: f450
duration: 9
autopilot: {firmware: betaflight}
events:
  - {name: arm, when: time >= 0.2, set: {rc.arm: 1}}
  - name: hold 3 m with the throttle
    when: time >= 1
    firing: continuous
    set:
      rc.throttle: min(max(0.5 + 0.1 * (3 - position.z) - 0.12 * velocity.z, 0.3), 0.7)
  - {name: roll right, when: time >= 6, set: {rc.angle_mode: 0, rc.roll: 0.25}}
  - {name: back to level, when: time >= 6.6, set: {rc.angle_mode: 1, rc.roll: 0}}
expect:
  - {always: autopilot.armed, during: [1, 9]}
  - {always: 'abs(position.z - 3) < 0.5 and hypot(attitude.roll, attitude.pitch) < 0.05', during: [5, 6]}
  # On Betaflight's default rates, a quarter of the stick is 55 degrees a second.
  - {always: abs(angular_velocity.x - 0.96) < 0.1, during: [6.35, 6.6]}
  - at_end: abs(attitude.roll) < 0.15
output:
  properties: [position.z, angular_velocity.x, rc.roll, rc.throttle, autopilot.armed]
