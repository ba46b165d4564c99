# Several vehicles in one simulator:
#   ros2 launch drone_sim sim.launch.py fleet:=fleet.yaml controller:=true
version: 1
vehicles:
  - name: quad                 # its namespace; its frames begin with "quad/"
    vehicle: f450              # a preset, or a path relative to this file
  - name: hexa
    vehicle: f450_hexa
    xacro_args: {mass: 1.4, arm_length: 0.3}
    initial_position: [0, 1.2, 0]
    initial_attitude: [0, 0, 1.57]
  - name: tiny
    vehicle: crazyflie
    frame_prefix: cf/
    initial_position: [0, -0.8, 0]
