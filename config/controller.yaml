# The parameters of controller_node, with their defaults:
#   ros2 launch drone_sim sim.launch.py controller:=true params_file:=FILE
#   controller_node --ros-args --params-file FILE
/**:
  ros__parameters:
    # With these three empty, it reads the simulator's topic robot_description.
    vehicle: ''
    xacro_args: ''
    robot_description: ''
    allow_xacro: false        # whether what comes on that topic may use xacro, which can run any code

    # The rest can be set while the node runs.
    takeoff_height: 1.0       # m
    cmd_vel_timeout: 0.5      # simulated seconds for which cmd_vel, cmd_attitude or cmd_rates holds; 0 is for ever
    state_delay: 0.0          # seconds by which the odometry is late; 0 measures that in flight
    control.max_speed: 5.0    # m/s, towards a goal
    rotor.0.known_loss: 0.0   # 1 tells it that this rotor has failed
    # The gains follow from the vehicle. drone-sim properties --match control lists their names.
