<?xml version="1.0"?>
<!-- Whole links: picture, collision shape and inertial from one set of dimensions, which are those of
     inertia.xacro. With a parent, a fixed joint puts the link at xyz and rpy on it. A colour is a name
     from drone_colors, or "red green blue alpha". They need nothing but xacro, and serve any robot. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="inertia.xacro"/>

  <xacro:property name="drone_colors" value="${dict(
      dark='0.3 0.32 0.36 1', metal='0.62 0.64 0.68 1', white='0.93 0.93 0.93 1',
      nose='0.88 0.16 0.12 1', cw='0.96 0.58 0.1 1', ccw='0.13 0.47 0.88 1')}"/>

  <!-- One <visual>. -->
  <xacro:macro name="picture" params="color xyz:='0 0 0' rpy:='0 0 0' *shape">
    <xacro:unless value="${color in drone_colors or len(color.split()) == 4}">
      ${xacro.fatal('color is "red green blue alpha", or one of', ', '.join(drone_colors) + '.')}
    </xacro:unless>
    <visual>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <geometry><xacro:insert_block name="shape"/></geometry>
      <material name="drone_${'_'.join(color.split())}"><color rgba="${drone_colors.get(color, color)}"/></material>
    </visual>
  </xacro:macro>

  <!-- A <visual> and a <collision> of the same shape. -->
  <xacro:macro name="surface" params="color:=^ xyz:='0 0 0' rpy:='0 0 0' *shape">
    <xacro:picture color="${color}" xyz="${xyz}" rpy="${rpy}"><xacro:insert_block name="shape"/></xacro:picture>
    <collision>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <geometry><xacro:insert_block name="shape"/></geometry>
    </collision>
  </xacro:macro>

  <!-- A link with these contents, fixed to its parent if it has one. -->
  <xacro:macro name="fixed_link" params="name:=^ parent:=^ xyz:=^ rpy:=^ **contents">
    <xacro:if value="${parent != ''}">
      <joint name="${name}_joint" type="fixed">
        <parent link="${parent}"/>
        <child link="${name}"/>
        <origin xyz="${xyz}" rpy="${rpy}"/>
      </joint>
    </xacro:if>
    <xacro:if value="${parent == '' and list(map(float, (xyz + ' ' + rpy).split())) != [0] * 6}">
      ${xacro.fatal('xyz and rpy place the link on its parent; give that too.')}
    </xacro:if>
    <link name="${name}"><xacro:insert_block name="contents"/></link>
  </xacro:macro>

  <xacro:macro name="box_link"
      params="name x y z mass:='' density:='' parent:='' xyz:='0 0 0' rpy:='0 0 0' color:=metal">
    <xacro:fixed_link><contents>
      <xacro:box_inertial x="${x}" y="${y}" z="${z}" mass="${mass}" density="${density}"/>
      <xacro:surface><box size="${x} ${y} ${z}"/></xacro:surface>
    </contents></xacro:fixed_link>
  </xacro:macro>

  <xacro:macro name="hollow_box_link"
      params="name x y z thickness mass:='' density:='' parent:='' xyz:='0 0 0' rpy:='0 0 0' color:=metal">
    <xacro:fixed_link><contents>
      <xacro:hollow_box_inertial x="${x}" y="${y}" z="${z}" thickness="${thickness}" mass="${mass}" density="${density}"/>
      <xacro:surface><box size="${x} ${y} ${z}"/></xacro:surface>
    </contents></xacro:fixed_link>
  </xacro:macro>

  <xacro:macro name="sphere_link"
      params="name radius mass:='' density:='' parent:='' xyz:='0 0 0' rpy:='0 0 0' color:=metal">
    <xacro:fixed_link><contents>
      <xacro:sphere_inertial radius="${radius}" mass="${mass}" density="${density}"/>
      <xacro:surface><sphere radius="${radius}"/></xacro:surface>
    </contents></xacro:fixed_link>
  </xacro:macro>

  <xacro:macro name="hollow_sphere_link"
      params="name radius inner_radius mass:='' density:='' parent:='' xyz:='0 0 0' rpy:='0 0 0' color:=metal">
    <xacro:fixed_link><contents>
      <xacro:hollow_sphere_inertial radius="${radius}" inner_radius="${inner_radius}" mass="${mass}" density="${density}"/>
      <xacro:surface><sphere radius="${radius}"/></xacro:surface>
    </contents></xacro:fixed_link>
  </xacro:macro>

  <xacro:macro name="cylinder_link"
      params="name radius length mass:='' density:='' parent:='' xyz:='0 0 0' rpy:='0 0 0' color:=metal">
    <xacro:fixed_link><contents>
      <xacro:cylinder_inertial radius="${radius}" length="${length}" mass="${mass}" density="${density}"/>
      <xacro:surface><cylinder radius="${radius}" length="${length}"/></xacro:surface>
    </contents></xacro:fixed_link>
  </xacro:macro>

  <xacro:macro name="tube_link"
      params="name radius inner_radius length mass:='' density:='' parent:='' xyz:='0 0 0' rpy:='0 0 0' color:=metal">
    <xacro:fixed_link><contents>
      <xacro:tube_inertial radius="${radius}" inner_radius="${inner_radius}" length="${length}" mass="${mass}" density="${density}"/>
      <xacro:surface><cylinder radius="${radius}" length="${length}"/></xacro:surface>
    </contents></xacro:fixed_link>
  </xacro:macro>

  <xacro:macro name="capsule_link"
      params="name radius length mass:='' density:='' parent:='' xyz:='0 0 0' rpy:='0 0 0' color:=metal">
    <xacro:fixed_link><contents>
      <xacro:capsule_inertial radius="${radius}" length="${length}" mass="${mass}" density="${density}"/>
      <xacro:surface><cylinder radius="${radius}" length="${length}"/></xacro:surface>
      <xacro:surface xyz="0 0 ${length / 2}"><sphere radius="${radius}"/></xacro:surface>
      <xacro:surface xyz="0 0 ${-length / 2}"><sphere radius="${radius}"/></xacro:surface>
    </contents></xacro:fixed_link>
  </xacro:macro>

  <!-- URDF has no cone or ellipsoid, so their surfaces are built up from slices. -->
  <xacro:macro name="cone_slices" params="radius:=^ length:=^ slices:=8 n:=1">
    <xacro:surface xyz="0 0 ${length * (0.5 - (n - 0.5) / slices)}">
      <cylinder radius="${radius * n / slices}" length="${length / slices}"/>
    </xacro:surface>
    <xacro:if value="${slices > n}"><xacro:cone_slices n="${n + 1}"/></xacro:if>
  </xacro:macro>

  <!-- Nested boxes, whose corners are on the ellipsoid. -->
  <xacro:macro name="ellipsoid_slices" params="a:=^ b:=^ c:=^ n:=0">
    <xacro:property name="up" value="${radians(11.25 + 22.5 * (n // 4))}"/>
    <xacro:property name="around" value="${radians(11.25 + 22.5 * (n % 4))}"/>
    <xacro:surface>
      <box size="${2 * a * cos(up) * cos(around)} ${2 * b * cos(up) * sin(around)} ${2 * c * sin(up)}"/>
    </xacro:surface>
    <xacro:if value="${15 > n}"><xacro:ellipsoid_slices n="${n + 1}"/></xacro:if>
  </xacro:macro>

  <xacro:macro name="cone_link"
      params="name radius length mass:='' density:='' parent:='' xyz:='0 0 0' rpy:='0 0 0' color:=metal">
    <xacro:fixed_link><contents>
      <xacro:cone_inertial radius="${radius}" length="${length}" mass="${mass}" density="${density}"/>
      <xacro:cone_slices/>
    </contents></xacro:fixed_link>
  </xacro:macro>

  <xacro:macro name="ellipsoid_link"
      params="name a b c mass:='' density:='' parent:='' xyz:='0 0 0' rpy:='0 0 0' color:=metal">
    <xacro:fixed_link><contents>
      <xacro:ellipsoid_inertial a="${a}" b="${b}" c="${c}" mass="${mass}" density="${density}"/>
      <xacro:ellipsoid_slices/>
    </contents></xacro:fixed_link>
  </xacro:macro>

  <!-- The link's frame is its parent's, in which start and end are given. -->
  <xacro:macro name="rod_link"
      params="name start end radius inner_radius:=0 mass:='' density:='' parent:='' color:=metal">
    <xacro:measure_rod start="${start}" end="${end}"/>
    <xacro:fixed_link xyz="0 0 0" rpy="0 0 0"><contents>
      <xacro:rod_inertial start="${start}" end="${end}" radius="${radius}" inner_radius="${inner_radius}"
          mass="${mass}" density="${density}"/>
      <xacro:surface xyz="${rod['xyz']}" rpy="${rod['rpy']}">
        <cylinder radius="${radius}" length="${rod['length']}"/>
      </xacro:surface>
    </contents></xacro:fixed_link>
  </xacro:macro>

</robot>
