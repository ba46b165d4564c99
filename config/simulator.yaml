# The parameters of simulator_node, with their defaults. Copy this file, and pass it on:
#   ros2 launch drone_sim sim.launch.py params_file:=FILE
#   simulator_node --ros-args --params-file FILE
# Those marked "live" can be set while the node runs. Give every number of a list a decimal point.
/**:
  ros__parameters:
    vehicle: f450             # a preset's name, or the path of a URDF or xacro file; none starts it empty
    xacro_args: ''            # as in 'mass:=1.2 arm_length:=0.25'
    robot_description: ''     # the URDF itself; it wins over vehicle
    allow_xacro: false        # whether a description that is spawned may use xacro, which can run any code
    fleet: ''                 # a file like fleet.yaml, for several vehicles
    scenario: ''              # a scenario to run live; it gives the vehicle, its start and the step
    frame_prefix: ''          # goes before the frames of links, and never before world_frame
    world_frame: odom         # the name of the world's frame
    publish_tf: true          # whether the true pose goes on /tf; false leaves that to your estimator

    physics_rate: 1000.0      # steps per simulated second
    publish_rate: 250.0       # states per simulated second
    tf_rate: 0.0              # transforms per simulated second; 0 is one with every state
    publish_clock: true

    real_time_factor: 1.0     # live; 0 is as fast as possible
    lockstep: false           # wait for a command after each state
    command_rate: 0.0         # in lockstep, the rate of a controller that runs on a timer; give publish_rate the same
    start_paused: false
    command_timeout: 0.0      # live; simulated seconds until the rotors stop; 0 holds the command
    engine: native            # or pybullet
    world: ''                 # a file of obstacles, like worlds/yard.yaml

    view: false               # live; serve the live view, on loopback
    view_port: 8080           # or the next that is free
    record: ''                # a new .mcap file, to record what the node publishes

    autopilot: ''             # ardupilot, px4 or betaflight flies each vehicle
    autopilot_program: ''     # its SITL build; without one, you start it yourself
    autopilot_parameters: ''  # over the written ones, as in 'WPNAV_SPEED=800 RTL_ALT=500'
    autopilot_parameter_file: ''  # a real vehicle's, from Mission Planner or QGroundControl
    autopilot_stock_gains: false
    autopilot_navigation: gnss  # or flow, or motion_capture
    autopilot_instance: 0     # the first vehicle's set of ports; the others follow
    autopilot_address: 127.0.0.1
    autopilot_folder: ''      # where it keeps its logs; if empty, none are kept
    joy_axes: [3.0, 4.0, 1.0, 0.0]       # live; Betaflight's roll, pitch, throttle and yaw in joy
    joy_scales: [-1.0, 1.0, 1.0, -1.0]   # live

    # Live: these act at the start and at each reset.
    seed: 0
    initial_position: [0.0, 0.0, 0.0]          # m; in the ground means resting on it
    initial_attitude: [0.0, 0.0, 0.0]          # roll, pitch, yaw in rad
    initial_velocity: [0.0, 0.0, 0.0]          # m/s, world frame
    initial_angular_velocity: [0.0, 0.0, 0.0]  # rad/s, body frame
    initial_rpm: [0.0]                         # one speed for all the rotors, or one for each

    # Every writable property is a live parameter too. drone-sim properties lists them.
    wind.x: 0.0
