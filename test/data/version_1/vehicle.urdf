<?xml version="1.0"?>
<robot name="stored">
  <link name="body">
    <inertial><mass value="1"/><inertia ixx="0.01" iyy="0.012" izz="0.02" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><box size="0.3 0.3 0.08"/></geometry></collision>
  </link>
  <drone_sim version="1">
    <rotor link="body" xyz="0.15 -0.15 0" spin="ccw" kf_per_rpm2="1e-7" km_per_rpm2="2e-9" max_rpm="8000" time_constant="0.02"/>
    <rotor link="body" xyz="-0.15 0.15 0" spin="ccw" kf_per_radps2="9.1e-6" km_per_radps2="1.8e-7" max_rpm="8000" min_rpm="500"
           time_constant_up="0.02" time_constant_down="0.03"/>
    <rotor link="body" xyz="0.15 0.15 0" rpy="0 0.01 0" spin="cw" ct="0.075" cp="0.038" diameter="0.25" max_rpm="8000" ground_effect="2"/>
    <rotor link="body" xyz="-0.15 -0.15 0" spin="cw" kf_per_rpm2="1e-7" km_per_rpm2="2e-9" max_rpm="8000" spin_inertia="1e-5"
           drag_in_plane="1e-4" drag_axial="1e-4" translational_lift="1e-3" flapping="1e-6" rolling_moment="1e-6"/>
    <mass_properties mass="1.05" center_of_mass="0 0 0.01" inertia="0.011 0.012 0.02"/>
    <drag linear="0.01" quadratic="0.01 0.01 0.03" parasitic="0.002" angular="0.001"/>
    <contact stiffness="2e5" damping="1500" friction="0.7"/>
    <payload mass="0.05" position="0 0 -0.02"/>
    <buoyancy volume="0.001" center="0 0 0.01"/>
    <downwash area="1.5" spread="0.2" focus="0"/>
    <battery capacity_ah="3" voltage_full="16.8" voltage_empty="13.2" resistance="0.04" efficiency="0.75" idle_power="4"/>
    <imu link="body" rate="20" gyro_noise="0.001" accel_bias="0.02 0 0" accel_bias_stddev="0.01"/>
    <magnetometer link="body" rate="10" earth_field="1e-6 2e-5 -4.4e-5" noise="1e-7"/>
    <barometer link="body" rate="10" noise="3"/>
    <gnss link="body" xyz="0 0 0.1" rate="5" home_latitude="47.4" home_longitude="8.5"/>
    <range_finder link="body" rate="10" min_range="0.01" max_range="12"/>
  </drone_sim>
</robot>
