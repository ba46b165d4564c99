<?xml version="1.0"?>
<!-- A whole vehicle from a few numbers, in kg and m. docs/description.md lists the parameters. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>

  <xacro:macro name="multirotor" params="arm_length body_mass body_size motor_mass diameter max_rpm:=0
      arms:=4 layout:=x coaxial:=false first_spin:=ccw prefix:='' arm_mass:=0 propeller_mass:=0
      kf_per_rpm2:=0 km_per_rpm2:=0 kf_per_radps2:=0 km_per_radps2:=0 ct:=0 cp:=0
      min_rpm:=0 time_constant:=0 spin_inertia:=0 drag_in_plane:=0 drag_axial:=0 ground_effect:=0
      battery_mass:=0 battery_size:='' battery_xyz:='' payload_mass:=0 payload_xyz:='0 0 0'
      pitch:=0 blades:=0 ct_table:=0 cp_table:=0 kv:=0 resistance:=0 idle_current:=0
      reversible:=0 coaxial_loss:='' wake:=true">
    <xacro:unless value="${arms in (3, 4, 5, 6, 7, 8)}">${xacro.fatal('arms must be from 3 to 8.')}</xacro:unless>
    <xacro:unless value="${layout in ('x', 'X', 'plus', '+')}">${xacro.fatal('layout must be x or plus.')}</xacro:unless>
    <xacro:unless value="${coaxial in (True, False)}">${xacro.fatal('coaxial must be true or false.')}</xacro:unless>
    <xacro:unless value="${first_spin in ('cw', 'ccw')}">${xacro.fatal('first_spin must be cw or ccw.')}</xacro:unless>
    <xacro:property name="body" value="${list(map(float, str(body_size).split()))}"/>
    <xacro:property name="pack" value="${list(map(float, str(battery_size).split()))}"/>
    <xacro:unless value="${len(body) == 3 and len(pack) == (3 if battery_mass else 0)}">
      ${xacro.fatal('body_size is "x y z", and so is battery_size, which goes with battery_mass.')}
    </xacro:unless>

    <xacro:airframe prefix="${prefix}"><contents>
      <xacro:box_inertial mass="${body_mass}" x="${body[0]}" y="${body[1]}" z="${body[2]}"/>
      <xacro:surface color="dark"><box size="${body_size}"/></xacro:surface>
    </contents></xacro:airframe>
    <xacro:nose name="${prefix}nose" parent="${prefix}airframe"
        x="${body[0] / 2}" size="${body[1] / 2}" height="${body[2] / 2}"/>
    <xacro:if value="${battery_mass != 0}">
      <xacro:box_link name="${prefix}battery" parent="${prefix}airframe" mass="${battery_mass}"
          x="${pack[0]}" y="${pack[1]}" z="${pack[2]}"
          xyz="${battery_xyz or '0 0 %r' % ((body[2] + pack[2]) / 2)}"/>
    </xacro:if>
    <xacro:if value="${payload_mass != 0}">
      <drone_sim version="1"><payload mass="${payload_mass}" position="${payload_xyz}"/></drone_sim>
    </xacro:if>
    <xacro:if value="${wake}">
      <drone_sim version="1"><wake downwash="1" ground_effect="1"/></drone_sim>
    </xacro:if>
    <xacro:multirotor_arms n="0"/>
  </xacro:macro>

  <!-- Arm n and those after it, clockwise from the nose. These two macros read multirotor's parameters. -->
  <xacro:macro name="multirotor_arms" params="n">
    <xacro:property name="bearing" value="${2 * pi * (n + (0.5 if layout in ('x', 'X') else 0)) / arms}"/>
    <xacro:property name="x" value="${arm_length * cos(bearing)}"/>
    <xacro:property name="y" value="${-arm_length * sin(bearing)}"/>
    <xacro:property name="is_ccw" value="${(n % 2 == 0) == (first_spin == 'ccw')}"/>
    <xacro:rod_link name="${prefix}arm_${n}" parent="${prefix}airframe" start="0 0 0" end="${x} ${y} 0"
        radius="${0.035 * diameter}" mass="${arm_mass}" color="${'nose' if x > 1e-6 else 'white'}"/>
    <xacro:multirotor_rotor index="${2 * n if coaxial else n}" side="1" spin="${'ccw' if is_ccw else 'cw'}"/>
    <xacro:if value="${coaxial}">
      <xacro:multirotor_rotor index="${2 * n + 1}" side="-1" spin="${'cw' if is_ccw else 'ccw'}"/>
    </xacro:if>
    <xacro:if value="${arms > n + 1}"><xacro:multirotor_arms n="${n + 1}"/></xacro:if>
  </xacro:macro>

  <xacro:macro name="multirotor_rotor" params="index side spin">
    <xacro:rotor name="${prefix}rotor_${index}" parent="${prefix}airframe" spin="${spin}"
        xyz="${x} ${y} ${side * 0.1 * diameter}" diameter="${diameter}" mass="${motor_mass + propeller_mass}"
        kf_per_rpm2="${kf_per_rpm2}" km_per_rpm2="${km_per_rpm2}" ct="${ct}" cp="${cp}"
        kf_per_radps2="${kf_per_radps2}" km_per_radps2="${km_per_radps2}"
        max_rpm="${max_rpm}" min_rpm="${min_rpm}" time_constant="${time_constant}"
        spin_inertia="${spin_inertia}" drag_in_plane="${drag_in_plane}" drag_axial="${drag_axial}"
        ground_effect="${ground_effect}" pitch="${pitch}" blades="${blades}"
        ct_table="${ct_table}" cp_table="${cp_table}" reversible="${reversible}"
        kv="${kv}" resistance="${resistance}" idle_current="${idle_current}"
        coaxial_loss="${coaxial_loss if 0 > side else ''}"/>
  </xacro:macro>

</robot>
