<?xml version="1.0"?>
<!-- AirSim's generic quadrotor. Arguments: mass, arm_length, prefix. -->
<robot name="f450" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="families/airsim.xacro"/>
  <xacro:airsim_airframe rotors="4"/>
  <xacro:airsim_arm index="0" bearing="45" spin="ccw"/>
  <xacro:airsim_arm index="1" bearing="225" spin="ccw"/>
  <xacro:airsim_arm index="2" bearing="315" spin="cw"/>
  <xacro:airsim_arm index="3" bearing="135" spin="cw"/>
</robot>
