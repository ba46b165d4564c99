# A hexacopter loses a rotor, and its controller is told a moment later.
version: 1
vehicle: f450_hexa
duration: 10
controller: position
initial: {position: [0, 0, 5], trim: true}
variables: {failure_time: 2, detection_time: 0.1}
events:
  - name: rotor 0 fails
    when: time >= failure_time
    set: {rotor.0.efficiency: 0}
  - name: detected
    when: rotor.0.efficiency < 1
    delay: detection_time
    set: {rotor.0.known_loss: 1}
expect:
  - always: hypot(position.x, position.y, position.z - 5) < 0.5
  - at_end: hypot(position.x, position.y, position.z - 5) < 0.02
sweep:
  runs: 500
  vary:
    failure_time: {uniform: [1, 4]}
    detection_time: {log_uniform: [0.02, 1]}
    mass: {uniform: [1, 1.8]}
