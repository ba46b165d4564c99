<?xml version="1.0"?>
<!-- AirSim's generic multirotor: a box, with point motors on massless arms.
     Sources, under AirLib/include/vehicles/multirotor/ in microsoft/AirSim:
     MultiRotorParams.hpp (body), RotorParams.hpp (rotor), MultiRotorPhysicsBody.hpp (drag). -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="../parts.xacro"/>

  <xacro:arg name="prefix" default=""/>
  <!-- MultiRotorParams.hpp. The mass is that of the whole vehicle, motors included. -->
  <xacro:arg name="mass" default="1.0"/>
  <xacro:arg name="arm_length" default="0.2275"/>
  <xacro:property name="airsim_body" value="${dict(
      x=0.18, y=0.11, z=0.04, motor_mass=0.055, rotor_z=0.025, drag_coefficient=1.3 / 4)}"/>

  <!-- RotorParams.hpp: a GWS 9x5 propeller in air of that density. -->
  <xacro:property name="airsim_rotor" value="${dict(
      ct=0.109919, cp=0.040164, diameter=0.2286, height=0.01, max_rpm=6396.667,
      time_constant=0.005, air_density=1.225)}"/>

  <xacro:macro name="airsim_airframe" params="rotors">
    <xacro:property name="body" value="${xacro.dotify(airsim_body)}"/>
    <xacro:property name="rotor" value="${xacro.dotify(airsim_rotor)}"/>
    <xacro:property name="mass" value="$(arg mass)"/>
    <xacro:if value="${rotors * body.motor_mass >= mass}">
      ${xacro.fatal('mass is the total, so it must be above the', rotors * body.motor_mass, 'kg of the motors.')}
    </xacro:if>

    <xacro:airframe prefix="$(arg prefix)">
      <contents>
        <xacro:box_inertial mass="${mass - rotors * body.motor_mass}" x="${body.x}" y="${body.y}" z="${body.z}"/>
        <collision><geometry><box size="${body.x} ${body.y} ${body.z}"/></geometry></collision>
        <xacro:picture color="dark"><box size="${body.x} ${body.y} ${body.z}"/></xacro:picture>
      </contents>
    </xacro:airframe>
    <xacro:nose name="$(arg prefix)nose" parent="$(arg prefix)airframe"
        x="${body.x / 2}" size="${body.y / 2}" height="${body.z / 2}"/>

    <!-- MultiRotorPhysicsBody.hpp. It takes pi·D², four times the disc, as a rotor's area from above. -->
    <xacro:property name="per_area" value="${rotor.air_density * body.drag_coefficient / 2}"/>
    <xacro:property name="rotor_sides" value="${rotors * pi * rotor.diameter * rotor.height}"/>
    <xacro:property name="rotor_tops" value="${rotors * pi * rotor.diameter**2}"/>
    <drone_sim version="1">
      <drag quadratic="${per_area * (body.y * body.z + rotor_sides)}
                       ${per_area * (body.x * body.z + rotor_sides)}
                       ${per_area * (body.x * body.y + rotor_tops)}"/>
    </drone_sim>
  </xacro:macro>

  <!-- The bearing is in degrees, clockwise from the nose, as in AirSim. -->
  <xacro:macro name="airsim_arm" params="index bearing spin">
    <xacro:property name="body" value="${xacro.dotify(airsim_body)}"/>
    <xacro:property name="rotor" value="${xacro.dotify(airsim_rotor)}"/>
    <xacro:property name="length" value="$(arg arm_length)"/>
    <xacro:property name="x" value="${length * cos(radians(bearing))}"/>
    <xacro:property name="y" value="${-length * sin(radians(bearing))}"/>
    <xacro:arm name="$(arg prefix)arm_${index}" parent="$(arg prefix)airframe"
        x="${x}" y="${y}" z="0" width="${0.1 * rotor.diameter}"/>
    <xacro:rotor name="$(arg prefix)rotor_${index}" parent="$(arg prefix)airframe"
        xyz="${x} ${y} ${body.rotor_z}" spin="${spin}" mass="${body.motor_mass}"
        diameter="${rotor.diameter}" ct="${rotor.ct}" cp="${rotor.cp}"
        max_rpm="${rotor.max_rpm}" time_constant="${rotor.time_constant}"/>
  </xacro:macro>

</robot>
