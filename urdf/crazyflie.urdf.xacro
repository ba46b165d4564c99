<?xml version="1.0"?>
<!-- The Crazyflie as an X: gym-pybullet-drones' cf2x.urdf. Arguments: prefix, time_constant. -->
<robot name="crazyflie" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="families/crazyflie.xacro"/>
  <xacro:property name="offset" value="0.028"/>
  <xacro:crazyflie_airframe ixx_and_iyy="1.4e-5" izz="2.17e-5"/>
  <xacro:crazyflie_arm index="0" x="${offset}" y="${-offset}" spin="ccw"/>
  <xacro:crazyflie_arm index="1" x="${-offset}" y="${-offset}" spin="cw"/>
  <xacro:crazyflie_arm index="2" x="${-offset}" y="${offset}" spin="ccw"/>
  <xacro:crazyflie_arm index="3" x="${offset}" y="${offset}" spin="cw"/>
</robot>
