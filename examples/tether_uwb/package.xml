<?xml version="1.0"?>
<package format="3">
  <name>tether_uwb</name>
  <version>0.1.0</version>
  <description>A tether and a UWB ranging sensor for drone_sim.</description>
  <maintainer email="maintainers@drone-sim.invalid">The drone_sim maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>drone_sim</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
