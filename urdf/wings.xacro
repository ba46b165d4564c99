<?xml version="1.0"?>
<!-- Wings, tails and fuselages: inertia, picture, collision shape and aerodynamics from one set of
     dimensions. Lengths are in m, masses in kg and angles in rad. docs/wings.md lists the parameters. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>

  <!-- A whole wing, as NAME_left and NAME_right. xyz is on the quarter chord at its root, and chord is
       the mean one. The dihedral raises the tips, and the incidence the leading edge. With a
       control_chord, that share of the chord is an aileron on each side, the left one first. -->
  <xacro:macro name="wing" params="name parent xyz span chord mass dihedral:=0 incidence:=0 thickness:=0.1
      color:=white cl0:=0 cd0:='' cm0:=0 stall_angle:=0.22 lift_slope:=0 control_chord:=0
      control_span:=0.5 max_deflection:=0.4 time_constant:=0.02 max_rate:=8 sweep:=0 taper:=1">
    <xacro:unless value="${1.6 > dihedral > -1.6}">${xacro.fatal('Give the dihedral in rad, not degrees.')}</xacro:unless>
    <xacro:wing_trapezoids name="${name}_left" side="1" rpy="${dihedral} ${-incidence} 0" span="${span / 2}" mass="${mass / 2}"/>
    <xacro:wing_trapezoids name="${name}_right" side="-1" rpy="${-dihedral} ${-incidence} 0" span="${span / 2}" mass="${mass / 2}"/>
  </xacro:macro>

  <!-- One flat surface with one control surface, such as a tailplane. xyz is on the quarter chord, in
       the middle of its span. With an aspect_ratio, a middle_y or a force_y it has no planform: its
       middle is at middle_y, its force acts at force_y, and it feels no other wing. -->
  <xacro:macro name="panel" params="name parent xyz span chord mass rpy:='0 0 0' thickness:=0.08
      color:=white aspect_ratio:=0 cl0:=0 cd0:='' cm0:=0 stall_angle:=0.22 lift_slope:=0
      control_chord:=0 control_span:=1 max_deflection:=0.4 time_constant:=0.02 max_rate:=8
      middle_y:=0 force_y:=0 sweep:=0 taper:=1">
    <xacro:wing_trapezoids name="${name}" side="0" rpy="${rpy}" span="${span}" mass="${mass}" middle="${middle_y}"
        ratio="${aspect_ratio}" acts_at="${force_y}"/>
  </xacro:macro>

  <!-- A fin or a winglet. xyz is on the quarter chord at its root, and it stands up from there. -->
  <xacro:macro name="fin" params="name parent xyz span chord mass sweep:=0 taper:=1 thickness:=0.08
      color:=white cl0:=0 cd0:='' cm0:=0 stall_angle:=0.35 lift_slope:=0 control_chord:=0
      control_span:=1 max_deflection:=0.4 time_constant:=0.02 max_rate:=8">
    <xacro:wing_trapezoids name="${name}" side="1" rpy="${pi / 2} 0 0" span="${span}" mass="${mass}"/>
  </xacro:macro>

  <!-- A fuselage, a pod or a boom. xyz is its middle. -->
  <xacro:macro name="fuselage" params="name parent xyz length width height mass rpy:='0 0 0' color:=dark">
    <xacro:box_link name="${name}" parent="${parent}" xyz="${xyz}" rpy="${rpy}" x="${length}" y="${width}" z="${height}"
        mass="${mass}" color="${color}"/>
    <drone_sim version="1"><fuselage link="${name}" length="${length}" width="${width}" height="${height}"/></drone_sim>
  </xacro:macro>

  <!-- The left side of a wing, its right side, or with a side of 0 both. The macros from here on read
       the parameters of those above. A share is of the way from the root to the tip. -->
  <xacro:macro name="wing_trapezoids" params="name side rpy span mass middle:=0 ratio:=0 acts_at:=0">
    <xacro:unless value="${span > 0 and chord > 0}">
      ${xacro.fatal('The wing', name, 'has no area; give it a span and a chord above 0.')}
    </xacro:unless>
    <xacro:unless value="${1.2 >= sweep >= -1.2 and 3 >= taper >= 0.01}">
      ${xacro.fatal('The wing', name, 'needs a sweep within 1.2 rad, not degrees, and a taper from 0.01 to 3.')}
    </xacro:unless>
    <xacro:property name="reach" value="${span if side else span / 2}"/>
    <xacro:property name="root" value="${2 * chord / (1 + taper)}"/>
    <xacro:property name="strips" value="${1 if sweep == 0 and taper == 1 else 3}"/>
    <xacro:property name="flap_from" value="${1 - control_span if side else 0}"/>
    <xacro:property name="flap_share" value="${control_chord * (1 if side else control_span)}"/>
    <!-- Its mass follows its area, and a section's is centred at about 40% of its chord. -->
    <xacro:property name="mean_share" value="${(1 + 2 * taper) / (3 + 3 * taper)}"/>
    <xacro:property name="variance" value="${(1 + 3 * taper) / (6 + 6 * taper) - mean_share**2}"/>
    <xacro:property name="back" value="${reach * tan(sweep) - 0.15 * root * (1 - taper)}"/>
    <xacro:property name="section" value="${root**2 * (1 + taper**2) / 24}"/>
    <xacro:property name="along" value="${mass * (back**2 * variance + 0.64 * section)}"/>
    <xacro:property name="across" value="${mass * reach**2 * (variance + (0 if side else mean_share**2))}"/>
    <xacro:property name="deep" value="${mass * thickness**2 * section}"/>

    <xacro:fixed_link><contents>
      <inertial>
        <origin xyz="${-0.15 * root - back * mean_share} ${middle + side * reach * mean_share} 0"/>
        <mass value="${mass}"/>
        <inertia ixx="${across + deep}" iyy="${along + deep}" izz="${along + across}"
            ixy="${mass * side * back * reach * variance}" ixz="0" iyz="0"/>
      </inertial>
      <xacro:if value="${side == 0 and strips == 1}">
        <xacro:wing_strip way="1" inner="-1" outer="1"/>
      </xacro:if>
      <xacro:unless value="${side == 0 and strips == 1}">
        <xacro:if value="${side >= 0}"><xacro:wing_strips_from way="1" n="0"/></xacro:if>
        <xacro:if value="${0 >= side}"><xacro:wing_strips_from way="-1" n="0"/></xacro:if>
      </xacro:unless>
    </contents></xacro:fixed_link>

    <xacro:if value="${control_chord > 0}">
      <xacro:property name="hinge_at" value="${(1 + flap_from) / 2}"/>
      <xacro:property name="hinge_chord" value="${root * (1 + (taper - 1) * hinge_at)}"/>
      <xacro:property name="hinge_sweep" value="${atan(tan(sweep) + (0.75 - flap_share) * root * (taper - 1) / reach)}"/>
      <xacro:servo name="${name}_hinge" parent="${name}" axis="0 -1 0" lower="${-max_deflection}" upper="${max_deflection}"
          xyz="${(flap_share - 0.75) * hinge_chord - hinge_at * reach * tan(sweep)} ${middle + side * hinge_at * reach} 0"
          rpy="0 0 ${side * hinge_sweep}" time_constant="${time_constant}" max_rate="${max_rate}"/>
      <xacro:fixed_link name="${name}_flap" parent="${name}_hinge" xyz="${-hinge_chord * flap_share / 2} 0 0" rpy="0 0 0"><contents>
        <xacro:if value="${side != 0}"><xacro:wing_flap way="0"/></xacro:if>
        <xacro:if value="${side == 0}"><xacro:wing_flap way="1"/><xacro:wing_flap way="-1"/></xacro:if>
      </contents></xacro:fixed_link>
    </xacro:if>

    <xacro:property name="is_plain" value="${bool(ratio or acts_at or middle)}"/>
    <drone_sim version="1">
      <!-- xacro has no conditional attribute, so one that is left out sets link once more. -->
      <wing link="${name}" xyz="0 ${acts_at} 0" span="${span}" chord="${chord}"
          cl0="${cl0}" cm0="${cm0}" stall_angle="${stall_angle}">
        <xacro:attribute name="${'link' if is_plain else 'planform'}" value="${name if is_plain else ('whole', 'left', 'right')[side]}"/>
        <xacro:attribute name="${'link' if is_plain else 'thickness'}" value="${str(name if is_plain else thickness)}"/>
        <xacro:attribute name="${'sweep' if sweep else 'link'}" value="${str(sweep or name)}"/>
        <xacro:attribute name="${'link' if taper == 1 else 'taper'}" value="${str(name if taper == 1 else taper)}"/>
        <xacro:attribute name="${'aspect_ratio' if ratio else 'link'}" value="${str(ratio or name)}"/>
        <xacro:attribute name="${'link' if cd0 == '' else 'cd0'}" value="${str(name if cd0 == '' else cd0)}"/>
        <xacro:attribute name="${'lift_slope' if lift_slope else 'link'}" value="${str(lift_slope or name)}"/>
        <xacro:attribute name="${'joint' if control_chord else 'link'}" value="${name + '_hinge_joint' if control_chord else name}"/>
        <xacro:attribute name="${'control_chord' if control_chord else 'link'}" value="${str(control_chord or name)}"/>
        <xacro:attribute name="${'control_span' if control_chord else 'link'}" value="${str(control_span if control_chord else name)}"/>
      </wing>
    </drone_sim>
  </xacro:macro>

  <xacro:macro name="wing_strips_from" params="way n">
    <xacro:wing_strip way="${way}" inner="${n / strips}" outer="${(n + 1) / strips}"/>
    <xacro:if value="${strips > n + 1}"><xacro:wing_strips_from way="${way}" n="${n + 1}"/></xacro:if>
  </xacro:macro>

  <!-- A URDF has no trapezoid, so this is a box. It is drawn without the control surface. -->
  <xacro:macro name="wing_strip" params="way inner outer">
    <xacro:property name="cut" value="${min(max(flap_from, inner), outer) if side else inner}"/>
    <xacro:if value="${cut > inner}"><xacro:wing_slab first="${inner}" last="${cut}" front="1" is_drawn="true"/></xacro:if>
    <xacro:if value="${outer > cut}"><xacro:wing_slab first="${cut}" last="${outer}" front="${1 - flap_share}" is_drawn="true"/></xacro:if>
    <xacro:wing_slab first="${inner}" last="${outer}" front="1" is_drawn="false"/>
  </xacro:macro>

  <xacro:macro name="wing_slab" params="first last front is_drawn">
    <xacro:property name="share" value="${(first + last) / 2}"/>
    <xacro:property name="local" value="${root * (1 + (taper - 1) * share)}"/>
    <xacro:property name="slant" value="${atan(tan(sweep) + (front / 2 - 0.25) * root * (taper - 1) / reach)}"/>
    <xacro:property name="centre" value="${(0.25 - front / 2) * local - share * reach * tan(sweep)} ${middle + way * share * reach} 0"/>
    <xacro:property name="sizes" value="${front * local * cos(slant)} ${(last - first) * reach / cos(slant)} ${thickness * local}"/>
    <xacro:if value="${is_drawn}">
      <xacro:picture color="${color}" xyz="${centre}" rpy="0 0 ${way * slant}"><box size="${sizes}"/></xacro:picture>
    </xacro:if>
    <xacro:unless value="${is_drawn}">
      <collision><origin xyz="${centre}" rpy="0 0 ${way * slant}"/><geometry><box size="${sizes}"/></geometry></collision>
    </xacro:unless>
  </xacro:macro>

  <xacro:macro name="wing_flap" params="way">
    <xacro:picture color="nose" xyz="0 ${way * reach / 2} 0" rpy="0 0 ${way * hinge_sweep}">
      <box size="${hinge_chord * flap_share} ${(1 - flap_from) * reach / cos(hinge_sweep)} ${thickness * hinge_chord / 2}"/>
    </xacro:picture>
  </xacro:macro>

</robot>
