<?xml version="1.0"?>
<!-- Landing gear. Lengths are in m, masses in kg and angles in rad. docs/wheels.md explains the constants. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>

  <!-- A wheel: link, picture, collision shape and simulator entry. xyz is its hub with no load, and
       strut the length of the leg that is drawn above it. With max_steer, a servo NAME_steering turns
       it, to the left for a positive angle. type may also be caster. -->
  <xacro:macro name="wheel" params="name parent xyz radius stiffness damping mass:=0 type:=wheel strut:=0
      friction:=0.8 rolling_friction:=0.02 max_brake:=1 max_steer:=0 time_constant:=0.02 max_rate:=8">
    <xacro:if value="${max_steer}">
      <xacro:servo name="${name}_steering" parent="${parent}" xyz="${xyz}" axis="0 0 1"
          lower="${-max_steer}" upper="${max_steer}" time_constant="${time_constant}" max_rate="${max_rate}"/>
    </xacro:if>
    <xacro:fixed_link name="${name}" parent="${name + '_steering' if max_steer else parent}"
        xyz="${'0 0 0' if max_steer else xyz}" rpy="0 0 0"><contents>
      <xacro:if value="${mass != 0}"><xacro:point_inertial mass="${mass}"/></xacro:if>
      <xacro:surface color="dark" rpy="${pi / 2} 0 0"><cylinder radius="${radius}" length="${0.6 * radius}"/></xacro:surface>
      <xacro:picture color="white" rpy="${pi / 2} 0 0"><cylinder radius="${0.5 * radius}" length="${0.7 * radius}"/></xacro:picture>
      <xacro:if value="${strut > 0}">
        <xacro:picture color="metal" xyz="0 0 ${strut / 2}"><cylinder radius="${0.1 * radius}" length="${strut}"/></xacro:picture>
      </xacro:if>
    </contents></xacro:fixed_link>
    <drone_sim version="1">
      <wheel link="${name}" type="${type}" radius="${radius}" stiffness="${stiffness}" damping="${damping}"
          friction="${friction}" rolling_friction="${rolling_friction}" max_brake="${max_brake}"/>
    </drone_sim>
  </xacro:macro>

</robot>
