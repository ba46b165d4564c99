<?xml version="1.0"?>
<robot name="winged" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find drone_sim)/urdf/wings.xacro"/>
  <xacro:airframe>
    <contents><xacro:box_inertial mass="0.8" x="0.5" y="0.08" z="0.08"/></contents>
  </xacro:airframe>
  <xacro:wing name="wing" parent="airframe" xyz="0 0 0.05" span="1.2" chord="0.2" mass="0.3" dihedral="0.05"
      cl0="0.25" control_chord="0.25" max_deflection="0.3"/>
  <xacro:panel name="tail" parent="airframe" xyz="-0.6 0 0" span="0.4" chord="0.1" mass="0.04"/>
  <xacro:servo name="tilt" parent="airframe" xyz="0.3 0 0" axis="0 1 0" lower="0" upper="1.5" max_rate="2"/>
  <xacro:rotor name="propeller" parent="tilt" xyz="0 0 0.02" spin="cw" mass="0.06" diameter="0.25" pitch="0.15"
      max_rpm="10000"/>
</robot>
