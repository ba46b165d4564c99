<?xml version="1.0"?>
<!-- The f450 with all that adds a topic or a property. The names are as the pages show them. -->
<robot name="every_sensor" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find drone_sim)/urdf/f450.urdf.xacro"/>
  <drone_sim version="1">
    <battery capacity_ah="3" voltage_full="16.8" voltage_empty="13.2"/>
    <airspeed link="base_link" rate="50"/>
    <barometer link="base_link" rate="50"/>
    <gnss link="base_link" xyz="0 0 0.1" rate="10" home_latitude="47.4" home_longitude="8.5"/>
    <magnetometer link="base_link" rate="50" earth_field="1e-6 2e-5 -4.4e-5"/>
    <motion_capture link="base_link" rate="100"/>
    <optical_flow link="base_link" rate="50"/>
    <range_finder link="base_link" rate="50" max_range="10"/>
    <camera name="NAME" link="base_link" rate="10" width="4" height="3" horizontal_fov="1.6" max_range="10"/>
    <lidar name="NAME" link="base_link" rate="10" columns="8" max_range="10"/>
  </drone_sim>
</robot>
