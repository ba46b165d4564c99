<?xml version="1.0"?>
<!-- The f450 with the camera of the task Avoid, a level lidar, and one of 16 rows. -->
<robot name="camera_quad" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find drone_sim)/urdf/f450.urdf.xacro"/>
  <drone_sim version="1">
    <camera name="front" link="base_link" rate="50" width="32" height="24" horizontal_fov="1.6" max_range="10"/>
    <lidar name="ring" link="base_link" xyz="0 0 0.05" rate="25" columns="360" max_range="12" noise="0.01"/>
    <lidar name="top" link="base_link" xyz="0 0 0.1" rate="10" columns="1024" rows="16"
           vertical="-0.26 0.26" min_range="0.3" max_range="30" noise="0.01"/>
  </drone_sim>
</robot>
