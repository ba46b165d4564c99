# The parameters of controller_node, with their defaults:
#   controller_node --ros-args --params-file FILE
/**:
  ros__parameters:
    # With these three empty, it reads the simulator's topic robot_description.
    vehicle: ''
    xacro_args: ''
    robot_description: ''

    # The rest can be set while the node runs.
    takeoff_height: 1.0       # m
    cmd_vel_timeout: 0.5      # simulated seconds for which a cmd_vel holds; 0 is for ever
    control.max_speed: 5.0    # m/s, towards a goal
    rotor.0.known_loss: 0.0   # 1 tells it that this rotor has failed
    # The gains follow from the vehicle. drone-sim properties --match control lists their names.
