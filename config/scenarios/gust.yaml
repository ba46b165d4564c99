# Hold a position through a gust in turbulence. Try also: drone-sim sweep gust --output out
version: 1
vehicle: x500
duration: 10
controller: position
initial: {position: [0, 0, 5], trim: true}
properties: {wind.x: 3, wind.turbulence: 0.3, wind.gust.y: 8, wind.gust.start: 3, wind.gust.duration: 1}
events:
  - {name: gust, when: time >= wind.gust.start}
expect:
  - name: stays within 10 cm
    always: hypot(position.x, position.y, position.z - 5) < 0.1
  - at_end: hypot(position.x, position.y) < 0.02
output:
  properties: [position.x, position.y, position.z, wind.total.x, wind.total.y, attitude.roll, attitude.pitch]
sweep:
  runs: 1000
  vary:
    wind.gust.y: {uniform: [0, 20]}
    mass: {normal: [2.06, 0.1]}
    control.velocity_gain: [4, 6]
