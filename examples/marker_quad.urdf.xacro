<?xml version="1.0"?>
<!-- The f450 with a grey camera that looks down, through a lens with barrel distortion. -->
<robot name="marker_quad" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find drone_sim)/urdf/f450.urdf.xacro"/>
  <drone_sim version="1">
    <camera name="down" link="base_link" rpy="0 ${pi / 2} 0" rate="10" max_range="30" images="grey"
            width="400" height="300" intrinsics="280 280 203 147" distortion="-0.25 0.07 0 0"
            pixel_noise="0.01"/>
  </drone_sim>
</robot>
