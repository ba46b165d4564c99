version: 1
name: stored
vehicle: vehicle.urdf
duration: 1
dt: 0.002
seed: 3
engine: native
controller: position
initial: {position: [0, 0, 5], attitude: [0, 0, 0.3], velocity: [0.5, 0, 0], trim: true}
properties: {wind.x: 1}
variables: {height: 5.2}
inputs: {file: inputs.csv, interpolation: linear}
events:
  - name: climb
    when: time >= 0.1
    delay: 0.05
    message: going up
    set: {setpoint.position.z: {to: height, action: ramp, tc: 0.3}, setpoint.yaw: {by: 0.1}}
  - {when: position.z > 9, firing: persistent, end: true}
expect:
  - {name: stays up, always: position.z > 4.9, during: [0, 1]}
  - eventually: velocity.z > 0.05
  - at_end: position.z < 5.3
output:
  rate: 50
  properties: [position.x, position.y, position.z, velocity.x, velocity.y, velocity.z, attitude.roll, attitude.pitch,
               attitude.yaw, angular_velocity.x, angular_velocity.y, angular_velocity.z, rotor.0.rpm, rotor.1.rpm,
               rotor.2.rpm, rotor.3.rpm]
sweep: {runs: 2, vary: {height: [5.2, 6], mass: {uniform: [1, 1.2]}}}
