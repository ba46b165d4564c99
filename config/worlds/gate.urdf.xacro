<?xml version="1.0"?>
<!-- A gate that stands on its origin, and is flown through along x. -->
<robot name="gate" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="width" default="1.4"/>
  <xacro:arg name="height" default="1.8"/>
  <xacro:property name="width" value="$(arg width)"/>
  <xacro:property name="height" value="$(arg height)"/>
  <xacro:property name="side" value="0.08"/>

  <xacro:macro name="bar" params="xyz size">
    <collision><origin xyz="${xyz}"/><geometry><box size="${size}"/></geometry></collision>
    <visual>
      <origin xyz="${xyz}"/>
      <geometry><box size="${size}"/></geometry>
      <material name="gate"><color rgba="0.2 0.4 0.8 1"/></material>
    </visual>
  </xacro:macro>

  <link name="gate">
    <xacro:bar xyz="0 ${width / 2} ${height / 2}" size="${side} ${side} ${height}"/>
    <xacro:bar xyz="0 ${-width / 2} ${height / 2}" size="${side} ${side} ${height}"/>
    <xacro:bar xyz="0 0 ${height}" size="${side} ${width + side} ${side}"/>
  </link>
</robot>
