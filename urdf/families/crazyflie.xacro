<?xml version="1.0"?>
<!-- The Crazyflie 2.x, with the figures of gym_pybullet_drones/assets/cf2x.urdf and cf2p.urdf in
     utiasDSL/gym-pybullet-drones. Its spins and its rule for max_rpm are in envs/BaseAviary.py.
     The motors' lag is fitted to the commands and speeds in IMRCLab/crazyflie-data-collection. -->
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="../parts.xacro"/>

  <xacro:arg name="prefix" default=""/>
  <xacro:arg name="time_constant" default="0.072"/>
  <xacro:property name="cf2" value="${xacro.dotify(dict(
      mass=0.027, radius=0.06, height=0.025, prop_radius=0.0231348,
      kf_per_rpm2=3.16e-10, km_per_rpm2=7.94e-12, thrust_to_weight=2.25, gravity=9.8,
      drag_xy=9.1785e-7, drag_z=10.311e-7))}"/>

  <!-- The inertia is that of the whole vehicle, so the rotors add no mass. -->
  <xacro:macro name="crazyflie_airframe" params="ixx_and_iyy izz">
    <xacro:airframe prefix="$(arg prefix)">
      <contents>
        <xacro:principal_inertial mass="${cf2.mass}" ixx="${ixx_and_iyy}" iyy="${ixx_and_iyy}" izz="${izz}"/>
        <collision><geometry><cylinder radius="${cf2.radius}" length="${cf2.height}"/></geometry></collision>
        <!-- Board, battery and nose: for the picture only, and not to scale. -->
        <xacro:picture color="dark" xyz="0 0 -0.005"><box size="0.028 0.028 0.003"/></xacro:picture>
        <xacro:picture color="metal"><box size="0.026 0.016 0.007"/></xacro:picture>
      </contents>
    </xacro:airframe>
    <xacro:nose name="$(arg prefix)nose" parent="$(arg prefix)airframe"
        x="0.013" z="0.001" size="0.009" height="0.004"/>
    <drone_sim version="1"><wake downwash="1" ground_effect="1"/></drone_sim>
  </xacro:macro>

  <xacro:macro name="crazyflie_arm" params="index x y spin">
    <xacro:arm name="$(arg prefix)arm_${index}" parent="$(arg prefix)airframe"
        x="${x}" y="${y}" z="-0.005" width="0.004"/>
    <xacro:rotor name="$(arg prefix)rotor_${index}" parent="$(arg prefix)airframe"
        xyz="${x} ${y} 0" spin="${spin}" diameter="${2 * cf2.prop_radius}"
        kf_per_rpm2="${cf2.kf_per_rpm2}" km_per_rpm2="${cf2.km_per_rpm2}"
        drag_in_plane="${cf2.drag_xy}" drag_axial="${cf2.drag_z}" time_constant="$(arg time_constant)"
        max_rpm="${sqrt(cf2.thrust_to_weight * cf2.mass * cf2.gravity / (4 * cf2.kf_per_rpm2))}"/>
  </xacro:macro>

</robot>
