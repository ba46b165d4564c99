# Climb to 2 m, move a metre, and land. Run it with: drone-sim run takeoff_and_landing --output out
version: 1
vehicle: f450
duration: 15
controller: position
events:
  - name: take off
    when: time >= 0.5
    set:
      setpoint.position.z: {to: 2, action: ramp, tc: 2}
  - name: move
    when: position.z > 1.95
    delay: 0.5
    set:
      setpoint.position.x: {by: 1, action: exp, tc: 0.4}
  - name: descend
    when: time >= 7
    set:
      setpoint.position.z: {to: -0.1, action: ramp, tc: 4.2}
  - name: landed
    when: time > 7 and on_ground
    delay: 1
    message: Down for a second.
    end: true
expect:
  - always: position.z < 2.1
  - eventually: hypot(position.x - 1, position.z - 2) < 0.02
    during: [4, 7]
  - name: touches down gently
    always: position.z > 0.2 or velocity.z > -0.6
  - at_end: on_ground and abs(position.x - 1) < 0.05
output:
  properties: [position.x, position.z, setpoint.position.x, setpoint.position.z, velocity.z,
               attitude.pitch, rotor.0.rpm, on_ground]
