<?xml version="1.0"?>
<!-- Inertials of uniform solids, in kg and m. Each macro writes one <inertial>, placed in its link by
     the optional xyz and rpy. Give a solid either its mass or its density. Round solids lie along z,
     like URDF's <cylinder>. They need nothing but xacro, and serve any robot. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">

  <!-- Any solid, from its principal moments. -->
  <xacro:macro name="principal_inertial" params="mass ixx iyy izz xyz:='0 0 0' rpy:='0 0 0'">
    <inertial>
      <origin xyz="${xyz}" rpy="${rpy}"/>
      <mass value="${mass}"/>
      <inertia ixx="${ixx}" iyy="${iyy}" izz="${izz}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <!-- Any solid, from its volume and the means of x², y² and z² over it, about its centre. -->
  <xacro:macro name="solid_inertial" params="volume xx yy zz mass:=^ density:=^ xyz:=^ rpy:=^">
    <xacro:if value="${(mass == '') == (density == '')}">
      ${xacro.fatal('give a solid either mass or density.')}
    </xacro:if>
    <xacro:property name="total" value="${density * volume if mass == '' else mass}"/>
    <xacro:if value="${0 > min(volume, total)}">${xacro.fatal('sizes and mass must be positive.')}</xacro:if>
    <xacro:principal_inertial mass="${total}" xyz="${xyz}" rpy="${rpy}"
        ixx="${total * (yy + zz)}" iyy="${total * (xx + zz)}" izz="${total * (xx + yy)}"/>
  </xacro:macro>

  <!-- A nanometre across, since rviz reports an inertia of zero as an error. -->
  <xacro:macro name="point_inertial" params="mass xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:sphere_inertial mass="${mass}" radius="1e-9" xyz="${xyz}" rpy="${rpy}"/>
  </xacro:macro>

  <!-- x, y and z are the full side lengths. -->
  <xacro:macro name="box_inertial" params="x y z mass:='' density:='' xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:solid_inertial volume="${x * y * z}" xx="${x**2 / 12}" yy="${y**2 / 12}" zz="${z**2 / 12}"/>
  </xacro:macro>

  <!-- x, y and z are the outer side lengths. -->
  <xacro:macro name="hollow_box_inertial"
      params="x y z thickness mass:='' density:='' xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:unless value="${min(x, y, z) / 2 >= thickness > 0}">
      ${xacro.fatal('thickness must be above 0, and at most half of the shortest side.')}
    </xacro:unless>
    <xacro:property name="walls" value="${2 * thickness}"/>
    <xacro:property name="outer" value="${x * y * z}"/>
    <xacro:property name="inner" value="${(x - walls) * (y - walls) * (z - walls)}"/>
    <xacro:solid_inertial volume="${outer - inner}"
        xx="${(outer * x**2 - inner * (x - walls)**2) / (12 * (outer - inner))}"
        yy="${(outer * y**2 - inner * (y - walls)**2) / (12 * (outer - inner))}"
        zz="${(outer * z**2 - inner * (z - walls)**2) / (12 * (outer - inner))}"/>
  </xacro:macro>

  <!-- a, b and c are the radii along x, y and z. -->
  <xacro:macro name="ellipsoid_inertial" params="a b c mass:='' density:='' xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:solid_inertial volume="${4 * pi * a * b * c / 3}" xx="${a**2 / 5}" yy="${b**2 / 5}" zz="${c**2 / 5}"/>
  </xacro:macro>

  <xacro:macro name="sphere_inertial" params="radius mass:='' density:='' xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:ellipsoid_inertial a="${radius}" b="${radius}" c="${radius}"
        mass="${mass}" density="${density}" xyz="${xyz}" rpy="${rpy}"/>
  </xacro:macro>

  <xacro:macro name="hollow_sphere_inertial"
      params="radius inner_radius mass:='' density:='' xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:unless value="${radius > inner_radius >= 0}">
      ${xacro.fatal('inner_radius must be less than radius.')}
    </xacro:unless>
    <xacro:property name="cubes" value="${radius**3 - inner_radius**3}"/>
    <xacro:property name="mean" value="${(radius**5 - inner_radius**5) / (5 * cubes)}"/>
    <xacro:solid_inertial volume="${4 * pi * cubes / 3}" xx="${mean}" yy="${mean}" zz="${mean}"/>
  </xacro:macro>

  <xacro:macro name="tube_inertial"
      params="radius inner_radius length mass:='' density:='' xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:unless value="${radius >= inner_radius >= 0}">
      ${xacro.fatal('radius must be at least inner_radius, and neither negative.')}
    </xacro:unless>
    <xacro:property name="across" value="${(radius**2 + inner_radius**2) / 4}"/>
    <xacro:solid_inertial volume="${pi * (radius**2 - inner_radius**2) * length}"
        xx="${across}" yy="${across}" zz="${length**2 / 12}"/>
  </xacro:macro>

  <xacro:macro name="cylinder_inertial"
      params="radius length mass:='' density:='' xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:tube_inertial radius="${radius}" inner_radius="0" length="${length}"
        mass="${mass}" density="${density}" xyz="${xyz}" rpy="${rpy}"/>
  </xacro:macro>

  <!-- length is that of the straight part, between the two half spheres. -->
  <xacro:macro name="capsule_inertial"
      params="radius length mass:='' density:='' xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:property name="ends" value="${4 * radius / 3}"/>
    <xacro:property name="across" value="${radius**2 * (length / 4 + ends / 5) / (length + ends)}"/>
    <xacro:solid_inertial volume="${pi * radius**2 * (length + ends)}" xx="${across}" yy="${across}"
        zz="${(length**3 / 12 + ends * (radius**2 / 5 + 3 * radius * length / 8 + length**2 / 4)) / (length + ends)}"/>
  </xacro:macro>

  <!-- The tip is at +z. xyz is the middle of its length; its mass is a quarter length below that. -->
  <xacro:macro name="cone_inertial" params="radius length mass:='' density:='' xyz:='0 0 0' rpy:='0 0 0'">
    <xacro:property name="at" value="${list(map(float, xyz.split()))}"/>
    <xacro:property name="c" value="${list(map(cos, map(float, rpy.split())))}"/>
    <xacro:property name="s" value="${list(map(sin, map(float, rpy.split())))}"/>
    <xacro:solid_inertial volume="${pi * radius**2 * length / 3}"
        xx="${3 * radius**2 / 20}" yy="${3 * radius**2 / 20}" zz="${3 * length**2 / 80}"
        xyz="${at[0] - length / 4 * (c[2] * s[1] * c[0] + s[2] * s[0])} ${
               at[1] - length / 4 * (s[2] * s[1] * c[0] - c[2] * s[0])} ${
               at[2] - length / 4 * c[1] * c[0]}"/>
  </xacro:macro>

  <!-- Sets the caller's property rod to the length, xyz and rpy of a cylinder between two points. -->
  <xacro:macro name="measure_rod" params="start end">
    <xacro:property name="a" value="${list(map(float, start.split()))}"/>
    <xacro:property name="b" value="${list(map(float, end.split()))}"/>
    <xacro:property name="level" value="${hypot(b[0] - a[0], b[1] - a[1])}"/>
    <xacro:property name="rod" scope="parent" value="${dict(
        length=hypot(level, b[2] - a[2]),
        xyz='%r %r %r' % ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2, (a[2] + b[2]) / 2),
        rpy='0 %r %r' % (atan2(level, b[2] - a[2]), atan2(b[1] - a[1], b[0] - a[0])))}"/>
  </xacro:macro>

  <!-- From the point start to the point end, in place of xyz and rpy. Without a radius it is thin. -->
  <xacro:macro name="rod_inertial" params="start end radius:=0 inner_radius:=0 mass:='' density:=''">
    <xacro:if value="${density != '' and radius == 0}">${xacro.fatal('density needs a radius.')}</xacro:if>
    <xacro:measure_rod start="${start}" end="${end}"/>
    <xacro:tube_inertial radius="${radius or 1e-9}" inner_radius="${inner_radius}" length="${rod['length']}"
        mass="${mass}" density="${density}" xyz="${rod['xyz']}" rpy="${rod['rpy']}"/>
  </xacro:macro>

</robot>
