<?xml version="1.0"?>
<!-- The Crazyflie as a plus: gym-pybullet-drones' cf2p.urdf. Arguments: prefix, time_constant. -->
<robot name="crazyflie_plus" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="families/crazyflie.xacro"/>
  <xacro:property name="arm_length" value="0.0397"/>
  <xacro:crazyflie_airframe ixx_and_iyy="2.3951e-5" izz="3.2347e-5"/>
  <xacro:crazyflie_arm index="0" x="${arm_length}" y="0" spin="ccw"/>
  <xacro:crazyflie_arm index="1" x="0" y="${arm_length}" spin="cw"/>
  <xacro:crazyflie_arm index="2" x="${-arm_length}" y="0" spin="ccw"/>
  <xacro:crazyflie_arm index="3" x="0" y="${-arm_length}" spin="cw"/>
</robot>
