# For ros2_control.launch.py, which puts the vehicle's own rotor joints in the list below.
# There is no joint_state_broadcaster, since the simulator publishes joint_states itself.
/**/controller_manager:
  ros__parameters:
    update_rate: 250
    rotor_controller:
      type: forward_command_controller/ForwardCommandController

# It takes std_msgs/Float64MultiArray on rotor_controller/commands, in rad/s.
/**/rotor_controller:
  ros__parameters:
    interface_name: velocity
    joints: [rotor_0_joint, rotor_1_joint, rotor_2_joint, rotor_3_joint]
