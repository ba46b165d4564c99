<?xml version="1.0"?>
<!-- A 1.5 kg trainer with a span of 1.5 m, on skids. It is no single product: the figures are usual
     for the class. Its servos are the left and right ailerons, the elevator and the rudder.
     With wheels:=true it has a left, a right and a nose wheel, which a fifth servo steers.
     Arguments: wheels, prefix. -->
<robot name="aeroplane" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="families/trainer.xacro"/>
  <xacro:arg name="prefix" default=""/>
  <xacro:arg name="wheels" default="false"/>
  <xacro:trainer prefix="$(arg prefix)" body_mass="0.95" wheels="$(arg wheels)">
    <rotors/>
  </xacro:trainer>
  <xacro:unless value="$(arg wheels)"><drone_sim version="1"><contact friction="0.1"/></drone_sim></xacro:unless>
</robot>
