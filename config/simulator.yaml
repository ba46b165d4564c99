# The parameters of simulator_node, with their defaults. Copy this file, and pass it on:
#   ros2 launch drone_sim sim.launch.py params_file:=FILE
#   simulator_node --ros-args --params-file FILE
# Those marked "live" can be set while the node runs. Give every number of a list a decimal point.
/**:
  ros__parameters:
    vehicle: f450             # a preset's name, or the path of a URDF or xacro file
    xacro_args: ''            # as in 'mass:=1.2 arm_length:=0.25'
    robot_description: ''     # the URDF itself; it wins over vehicle
    fleet: ''                 # a file like fleet.yaml, for several vehicles
    scenario: ''              # a scenario to run live; it gives the vehicle, its start and the step
    frame_prefix: ''          # goes before the frames of links, and never before odom

    physics_rate: 1000.0      # steps per simulated second
    publish_rate: 250.0       # states per simulated second
    tf_rate: 0.0              # transforms per simulated second; 0 is one with every state
    publish_clock: true

    real_time_factor: 1.0     # live; 0 is as fast as possible
    lockstep: false           # wait for a command after each state
    start_paused: false
    command_timeout: 0.0      # live; simulated seconds until the rotors stop; 0 holds the command
    engine: native            # or pybullet, for obstacles and collisions
    world: ''                 # a file of obstacles, like worlds/yard.yaml

    # Live: these act at the start and at each reset.
    seed: 0
    initial_position: [0.0, 0.0, 0.0]          # m; in the ground means resting on it
    initial_attitude: [0.0, 0.0, 0.0]          # roll, pitch, yaw in rad
    initial_velocity: [0.0, 0.0, 0.0]          # m/s, world frame
    initial_angular_velocity: [0.0, 0.0, 0.0]  # rad/s, body frame
    initial_rpm: [0.0]                         # one speed for all the rotors, or one for each

    # Every writable property is a live parameter too. drone-sim properties lists them.
    wind.x: 0.0
