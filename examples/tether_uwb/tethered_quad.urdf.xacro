<?xml version="1.0"?>
<!-- The f450 on a tether, with radios that range to two anchors. -->
<robot name="tethered_quad" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find drone_sim)/urdf/f450.urdf.xacro"/>
  <drone_sim version="1">
    <tether length="2" stiffness="50"/>
    <uwb name="east" link="base_link" rate="50" anchor="10 0 0" noise="0.05"/>
    <uwb name="north" link="base_link" rate="50" anchor="0 10 0" noise="0.05"/>
  </drone_sim>
</robot>
