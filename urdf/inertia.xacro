<?xml version="1.0"?>
<!-- Inertials of uniform solids, in kg and m. Each macro writes one <inertial>, placed in its link by
     the optional xyz and rpy. They need nothing but xacro, and serve any robot. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">

  <!-- Any solid, from its principal moments. -->
  <xacro:macro name="principal_inertial" params="mass ixx iyy izz xyz:='0 0 0' rpy:='0 0 0'">
    <inertial>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <mass value="${mass}"/>
      <inertia ixx="${ixx}" iyy="${iyy}" izz="${izz}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <!-- x, y and z are the full side lengths. -->
  <xacro:macro name="box_inertial" params="mass x y z xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:principal_inertial mass="${mass}" xyz="${xyz}" rpy="${rpy}"
        ixx="${mass * (y**2 + z**2) / 12}"
        iyy="${mass * (x**2 + z**2) / 12}"
        izz="${mass * (x**2 + y**2) / 12}"/>
  </xacro:macro>

  <xacro:macro name="sphere_inertial" params="mass radius xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:property name="moment" value="${2 * mass * radius**2 / 5}"/>
    <xacro:principal_inertial mass="${mass}" xyz="${xyz}" rpy="${rpy}"
        ixx="${moment}" iyy="${moment}" izz="${moment}"/>
  </xacro:macro>

  <!-- Along z, like URDF's <cylinder>. -->
  <xacro:macro name="cylinder_inertial" params="mass radius length xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:property name="across" value="${mass * (3 * radius**2 + length**2) / 12}"/>
    <xacro:principal_inertial mass="${mass}" xyz="${xyz}" rpy="${rpy}"
        ixx="${across}" iyy="${across}" izz="${mass * radius**2 / 2}"/>
  </xacro:macro>

  <!-- A nanometre across, since rviz reports an inertia of zero as an error. -->
  <xacro:macro name="point_inertial" params="mass xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:sphere_inertial mass="${mass}" radius="1e-9" xyz="${xyz}" rpy="${rpy}"/>
  </xacro:macro>

</robot>
