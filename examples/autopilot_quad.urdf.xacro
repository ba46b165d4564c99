<?xml version="1.0"?>
<!-- The f450 with all that an autopilot can be given. -->
<robot name="autopilot_quad" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find drone_sim)/urdf/f450.urdf.xacro"/>

  <xacro:macro name="gimbal_joint" params="name parent axis lower upper xyz:='0 0 0'">
    <link name="gimbal_${name}"/>
    <joint name="gimbal_${name}_joint" type="revolute">
      <parent link="${parent}"/>
      <child link="gimbal_${name}"/>
      <origin xyz="${xyz}"/>
      <axis xyz="${axis}"/>
      <limit lower="${radians(lower)}" upper="${radians(upper)}" velocity="5" effort="1"/>
    </joint>
  </xacro:macro>
  <xacro:gimbal_joint name="yaw" parent="base_link" axis="0 0 1" lower="-150" upper="150"
                      xyz="0.1 0 0"/>
  <xacro:gimbal_joint name="pitch" parent="gimbal_yaw" axis="0 1 0" lower="-20" upper="90"/>

  <drone_sim version="1">
    <battery cells="3" capacity_ah="3.3" resistance="0.02"/>
    <range_finder link="base_link" rate="50" max_range="30" noise="0.01"/>
    <optical_flow link="base_link" rate="50" noise="0.02"/>
    <motion_capture link="base_link" rate="100" noise="0.001" delay="0.01"/>
    <lidar name="ring" link="base_link" xyz="0 0 0.08" rate="10" columns="360"
           horizontal="0 ${radians(359)}" min_range="0.2" max_range="15" noise="0.02"/>
    <camera name="down" link="base_link" rpy="0 ${pi / 2} 0" rate="15" images="grey" max_range="30"
            width="320" height="240" horizontal_fov="1.4" pixel_noise="0.01"/>
    <servo joint="gimbal_yaw_joint" time_constant="0.05"/>
    <servo joint="gimbal_pitch_joint" time_constant="0.05"/>
    <camera name="gimbal" link="gimbal_pitch" rate="10" width="320" height="240"
            horizontal_fov="1" max_range="100"/>
  </drone_sim>
</robot>
