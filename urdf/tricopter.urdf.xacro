<?xml version="1.0"?>
<!-- A 1 kg tricopter on 10×4.5 propellers, whose tail rotor a servo tilts for yaw. It is no single
     product: the figures are usual for the class. Arguments: prefix. -->
<robot name="tricopter" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>
  <xacro:arg name="prefix" default=""/>
  <xacro:property name="tri" value="${xacro.dotify(dict(reach=0.28, diameter=10 * 0.0254))}"/>

  <xacro:airframe prefix="$(arg prefix)">
    <contents>
      <xacro:box_inertial mass="0.7" x="0.16" y="0.09" z="0.07"/>
      <xacro:surface color="dark"><box size="0.16 0.09 0.07"/></xacro:surface>
    </contents>
  </xacro:airframe>
  <xacro:nose name="$(arg prefix)nose" parent="$(arg prefix)airframe" x="0.08" size="0.045" height="0.035"/>

  <xacro:macro name="tricopter_arm" params="index bearing spin">
    <xacro:property name="end" value="${tri.reach * cos(bearing)} ${tri.reach * sin(bearing)} 0"/>
    <xacro:rod_link name="$(arg prefix)arm_${index}" parent="$(arg prefix)airframe" start="0 0 0" end="${end}"
        radius="0.006" mass="0.03" color="${'white' if index == 2 else 'nose'}"/>
    <xacro:if value="${index == 2}">
      <xacro:servo name="$(arg prefix)tail" parent="$(arg prefix)airframe" xyz="${end}" axis="1 0 0"
          lower="-0.7" upper="0.7" time_constant="0.03" max_rate="10"/>
    </xacro:if>
    <xacro:rotor name="$(arg prefix)rotor_${index}" spin="${spin}" mass="0.07"
        parent="$(arg prefix)${'tail' if index == 2 else 'arm_%d' % index}"
        xyz="${0 if index == 2 else tri.reach * cos(bearing)} ${0 if index == 2 else tri.reach * sin(bearing)} 0.03"
        diameter="${tri.diameter}" pitch="${4.5 * 0.0254}" max_rpm="8500" time_constant="0.03"/>
  </xacro:macro>
  <xacro:tricopter_arm index="0" bearing="${-pi / 3}" spin="ccw"/>
  <xacro:tricopter_arm index="1" bearing="${pi / 3}" spin="cw"/>
  <xacro:tricopter_arm index="2" bearing="${pi}" spin="ccw"/>

  <drone_sim version="1">
    <drag from_shapes="true"/>
    <wake downwash="1" ground_effect="1"/>
  </drone_sim>
</robot>
