<?xml version="1.0"?>
<!-- AirSim's generic octorotor. Arguments: mass, arm_length, prefix. -->
<robot name="f450_octo" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="families/airsim.xacro"/>
  <xacro:airsim_airframe rotors="8"/>
  <xacro:airsim_arm index="0" bearing="22.5" spin="cw"/>
  <xacro:airsim_arm index="1" bearing="202.5" spin="cw"/>
  <xacro:airsim_arm index="2" bearing="67.5" spin="ccw"/>
  <xacro:airsim_arm index="3" bearing="157.5" spin="ccw"/>
  <xacro:airsim_arm index="4" bearing="337.5" spin="ccw"/>
  <xacro:airsim_arm index="5" bearing="247.5" spin="ccw"/>
  <xacro:airsim_arm index="6" bearing="292.5" spin="cw"/>
  <xacro:airsim_arm index="7" bearing="112.5" spin="cw"/>
</robot>
