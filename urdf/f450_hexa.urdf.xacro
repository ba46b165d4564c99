<?xml version="1.0"?>
<!-- AirSim's generic hexarotor. Arguments: mass, arm_length, prefix. -->
<robot name="f450_hexa" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="families/airsim.xacro"/>
  <xacro:airsim_airframe rotors="6"/>
  <xacro:airsim_arm index="0" bearing="90" spin="cw"/>
  <xacro:airsim_arm index="1" bearing="270" spin="ccw"/>
  <xacro:airsim_arm index="2" bearing="330" spin="cw"/>
  <xacro:airsim_arm index="3" bearing="150" spin="ccw"/>
  <xacro:airsim_arm index="4" bearing="30" spin="ccw"/>
  <xacro:airsim_arm index="5" bearing="210" spin="cw"/>
</robot>
