<?xml version="1.0"?>
<!-- PX4's x500, with the figures of models/x500/model.sdf and models/x500_base/model.sdf in
     PX4/PX4-gazebo-models. Its motor constants equal RotorS's for a smaller propeller, so they are
     probably inherited, not measured. Arguments: prefix; sensors, for its noisy IMU and barometer. -->
<robot name="x500" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="parts.xacro"/>
  <xacro:arg name="prefix" default=""/>
  <xacro:arg name="sensors" default="false"/>
  <xacro:property name="x500" value="${xacro.dotify(dict(
      offset=0.174, rotor_z=0.06, rotor_mass=0.016076923076923075,
      blade_x=0.2792307692307692, blade_y=0.016923076923076923, blade_z=0.0008461538461538462))}"/>

  <xacro:macro name="x500_leg" params="side">
    <xacro:surface color="dark" xyz="0 ${side * 0.098} -0.123" rpy="${side * 0.35} 0 0"><box size="0.015 0.015 0.21"/></xacro:surface>
    <xacro:surface color="dark" xyz="0 ${side * 0.132} -0.2195"><box size="0.25 0.015 0.015"/></xacro:surface>
  </xacro:macro>

  <xacro:airframe prefix="$(arg prefix)">
    <contents>
      <xacro:principal_inertial mass="2.0" ixx="${0.065 / 3}" iyy="${0.065 / 3}" izz="0.04"/>
      <collision><origin xyz="0 0 0.007"/><geometry><box size="${sqrt(0.125)} ${sqrt(0.125)} 0.05"/></geometry></collision>
      <!-- For the picture only. -->
      <xacro:picture color="dark" xyz="0 0 0.007"><box size="0.15 0.15 0.07"/></xacro:picture>
      <xacro:x500_leg side="1"/>
      <xacro:x500_leg side="-1"/>
    </contents>
  </xacro:airframe>
  <xacro:nose name="$(arg prefix)nose" parent="$(arg prefix)airframe" x="0.075" z="0.007" size="0.07" height="0.03"/>

  <xacro:macro name="x500_arm" params="index ahead left spin">
    <xacro:arm name="$(arg prefix)arm_${index}" parent="$(arg prefix)airframe"
        x="${ahead * x500.offset}" y="${left * x500.offset}" z="0.03" width="0.025"/>
    <!-- Gazebo's rolling moment is the same for both spins, so its sign undoes ours. -->
    <xacro:rotor name="$(arg prefix)rotor_${index}" parent="$(arg prefix)airframe" spin="${spin}"
        xyz="${ahead * x500.offset} ${left * x500.offset} ${x500.rotor_z}" diameter="${x500.blade_x}"
        kf_per_radps2="8.54858e-6" km_per_radps2="${0.016 * 8.54858e-6}" max_rpm="${1000 * 30 / pi}"
        time_constant_up="0.0125" time_constant_down="0.025" drag_in_plane="8.06428e-5"
        rolling_moment="${1e-6 if spin == 'ccw' else -1e-6}"/>
    <xacro:fixed_link name="$(arg prefix)blade_${index}" parent="$(arg prefix)rotor_${index}" xyz="0 0 0" rpy="0 0 0">
      <contents>
        <xacro:box_inertial mass="${x500.rotor_mass}" x="${x500.blade_x / 2}" y="${x500.blade_y}" z="${x500.blade_z}"/>
      </contents>
    </xacro:fixed_link>
  </xacro:macro>
  <xacro:x500_arm index="0" ahead="1" left="-1" spin="ccw"/>
  <xacro:x500_arm index="1" ahead="-1" left="1" spin="ccw"/>
  <xacro:x500_arm index="2" ahead="1" left="1" spin="cw"/>
  <xacro:x500_arm index="3" ahead="-1" left="-1" spin="cw"/>

  <xacro:if value="$(arg sensors)">
    <drone_sim version="1">
      <imu link="$(arg prefix)base_link" rate="250" gyro_noise="8.726646e-4" accel_noise="0.00637 0.00637 0.00686"/>
      <barometer link="$(arg prefix)base_link" rate="50" noise="3"/>
    </drone_sim>
  </xacro:if>
</robot>
