<?xml version="1.0"?>
<!-- The airframe of the presets aeroplane and quadplane. The origin is under the wing's quarter chord. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="../wings.xacro"/>
  <xacro:include filename="../wheels.xacro"/>

  <xacro:macro name="trainer" params="prefix body_mass wheels:=false **rotors">
    <xacro:property name="legs" value="${-0.1 if wheels else 0}"/>
    <xacro:airframe prefix="${prefix}">
      <contents>
        <xacro:box_inertial mass="${body_mass}" x="0.45" y="0.09" z="0.1" xyz="0.02 0 0"/>
        <xacro:surface color="dark" xyz="0.02 0 0"><box size="0.45 0.09 0.1"/></xacro:surface>
        <xacro:unless value="${wheels}">
          <xacro:surface color="dark" xyz="0 0.15 -0.17"><box size="0.36 0.012 0.012"/></xacro:surface>
          <xacro:surface color="dark" xyz="0 -0.15 -0.17"><box size="0.36 0.012 0.012"/></xacro:surface>
        </xacro:unless>
        <xacro:picture color="dark" xyz="${legs} 0.09 -0.11" rpy="${pi / 4} 0 0"><box size="0.03 0.006 0.17"/></xacro:picture>
        <xacro:picture color="dark" xyz="${legs} -0.09 -0.11" rpy="${-pi / 4} 0 0"><box size="0.03 0.006 0.17"/></xacro:picture>
      </contents>
    </xacro:airframe>
    <xacro:rod_link name="${prefix}tail_boom" parent="${prefix}airframe" start="-0.2 0 0.02" end="-0.72 0 0.02"
        radius="0.01" mass="0.04" color="dark"/>

    <xacro:wing name="${prefix}wing" parent="${prefix}airframe" xyz="0 0 0.06" span="1.5" chord="0.22" mass="0.35"
        dihedral="0.05" incidence="0.02" cl0="0.25" cm0="-0.05" control_chord="0.25"/>
    <xacro:panel name="${prefix}tailplane" parent="${prefix}airframe" xyz="-0.68 0 0.035" rpy="0 0.01 0"
        span="0.5" chord="0.14" mass="0.04" stall_angle="0.35" control_chord="0.35"/>
    <xacro:fin name="${prefix}fin" parent="${prefix}airframe" xyz="-0.68 0 0.04"
        span="0.22" chord="0.15" mass="0.02" stall_angle="0.4" control_chord="0.35"/>

    <xacro:insert_block name="rotors"/>
    <xacro:rotor name="${prefix}propeller" parent="${prefix}airframe" spin="ccw" mass="0.1" xyz="0.27 0 0" rpy="0 ${pi / 2} 0"
        diameter="${10 * 0.0254}" pitch="${7 * 0.0254}" max_rpm="10000" time_constant="0.04"/>

    <!-- It stands 3° nose down, so that its wings do not lift it off its nose wheel. -->
    <xacro:if value="${wheels}">
      <xacro:wheel name="${prefix}left_wheel" parent="${prefix}airframe" xyz="${legs} 0.22 -0.17" radius="0.035"
          stiffness="1500" damping="35" rolling_friction="0.05"/>
      <xacro:wheel name="${prefix}right_wheel" parent="${prefix}airframe" xyz="${legs} -0.22 -0.17" radius="0.035"
          stiffness="1500" damping="35" rolling_friction="0.05"/>
      <xacro:wheel name="${prefix}nose_wheel" parent="${prefix}airframe" xyz="0.2 0 -0.155" radius="0.035" strut="0.11"
          stiffness="1200" damping="30" rolling_friction="0.05" max_brake="0" max_steer="0.4"/>
    </xacro:if>

    <drone_sim version="1">
      <fuselage link="${prefix}airframe" xyz="0.02 0 0" length="0.45" width="0.09" height="0.1"/>
      <!-- Of the skids or wheels, the boom and the motor. -->
      <drag quadratic="0.002 0.012 0.012"/>
      <airspeed link="${prefix}airframe" xyz="0.1 0.45 0.07" rate="50"/>
    </drone_sim>
  </xacro:macro>
</robot>
