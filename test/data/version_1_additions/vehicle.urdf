<?xml version="1.0"?>
<robot name="added">
  <link name="body">
    <inertial><mass value="1.5"/><inertia ixx="0.03" iyy="0.04" izz="0.06" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><geometry><box size="0.4 0.2 0.1"/></geometry></collision>
  </link>
  <link name="flap"/>
  <link name="other_flap"/>
  <link name="gimbal"/>
  <joint name="flap_joint" type="revolute">
    <parent link="body"/><child link="flap"/><origin xyz="-0.1 0.3 0"/><axis xyz="0 -1 0"/>
    <limit lower="-0.4" upper="0.5" velocity="6" effort="1"/>
  </joint>
  <joint name="other_flap_joint" type="revolute">
    <parent link="body"/><child link="other_flap"/><origin xyz="-0.1 -0.3 0"/><axis xyz="0 -1 0"/>
    <limit lower="-0.5" upper="0.4" velocity="6" effort="1"/><mimic joint="flap_joint" multiplier="-1"/>
  </joint>
  <joint name="gimbal_joint" type="continuous">
    <parent link="body"/><child link="gimbal"/><origin xyz="0.2 0 -0.05"/><axis xyz="0 1 0"/>
  </joint>
  <drone_sim version="1">
    <rotor link="body" xyz="0.2 -0.2 0" spin="ccw" diameter="0.25" pitch="0.11" blades="3" kv="900" resistance="0.1"
           idle_current="0.5" channel="4"/>
    <rotor link="body" xyz="-0.2 0.2 0" spin="ccw" diameter="0.25" ct_table="0 0.12  0.3 0.09  0.7 0"
           cp_table="0 0.05  0.3 0.045  0.7 0.01" max_rpm="9000"/>
    <rotor link="body" xyz="0.2 0.2 0" spin="cw" kf_per_rpm2="1.5e-7" km_per_rpm2="2e-9" max_rpm="9000" reversible="true"/>
    <rotor link="body" xyz="-0.2 -0.2 0" spin="cw" kf_per_rpm2="1.5e-7" km_per_rpm2="2e-9" max_rpm="9000"
           zero_thrust_airspeed="25"/>
    <rotor link="body" xyz="-0.2 -0.2 -0.05" spin="ccw" diameter="0.25" ct="0.1" cp="0.04" max_rpm="9000" coaxial_loss="0.2"/>
    <servo joint="flap_joint" time_constant="0.03" integral_gain="2" channel="7" pwm_table="1100 -0.4  1900 0.5"/>
    <servo joint="gimbal_joint" max_rate="3"/>
    <wing link="body" xyz="0 0.3 0" span="0.5" chord="0.2" aspect_ratio="5" cl0="0.25" cd0="0.02" cm0="-0.05"
          lift_slope="4.5" stall_angle="0.25" joint="flap_joint" control_chord="0.3" control_span="0.5"/>
    <lift_drag link="body" xyz="0 -0.3 0" area="0.1" a0="0.05" cla="4.7" cda="0.6" cma="-0.1" alpha_stall="0.3"
               cla_stall="-3.8" cda_stall="-0.9" joint="other_flap_joint" control_joint_rad_to_cl="-1"/>
    <aerodynamics link="body" xyz="0.01 0 0" area="0.05" span="0.3" chord="0.15" stall_angle="0.35" axes="stability">
      <lift constant="0.1" alpha="3" q="4" alpha_rate="1"/>
      <drag constant="0.04" lift_squared="0.03"/>
      <side beta="-0.5"/>
      <roll beta="-0.1" p="-0.4" r="0.2"/>
      <pitch alpha="-0.8" q="-12"/>
      <yaw beta="0.07" r="-0.1"/>
      <surface joint="flap_joint" lift="0.13" roll="0.2"/>
      <table of="drag" against="beta" times="flap_joint" rows="-1 0.2  0 0  1 0.3"/>
    </aerodynamics>
    <drag from_shapes="true"/>
    <slung_load mass="0.2" length="0.8" hook="0 0 -0.05" radius="0.04" drag="0.003"/>
    <battery capacity_ah="4" voltage_full="16.8" voltage_empty="13.2"/>
    <esc expo="0.6" pwm_min="1100" pwm_max="1900" delay="0.004"/>
    <imu link="body" rate="250" delay="0.002" gyro_drift="0.001" gyro_vibration="0.01" gyro_range="30"
         accel_drift="0.02" accel_vibration="0.5" accel_range="150" drift_time="100"/>
    <imu name="tail" link="body" xyz="-0.2 0 0" rate="100" gyro_noise="0.003"/>
    <gnss link="body" rate="5" home_latitude="50" home_longitude="10" drift="0.5" drift_time="60" velocity_noise="0.1"/>
    <magnetometer link="body" rate="50"/>
    <airspeed link="body" rate="20" noise="2" bias="1"/>
    <camera name="front" link="gimbal" rate="30" width="8" height="6" horizontal_fov="1.2" min_range="0.1" max_range="20"
            noise="0.01" images="depth label"/>
    <lidar name="top" link="body" xyz="0 0 0.1" rate="10" columns="12" horizontal="-1.5 1.5" rows="3"
           vertical="-0.2 0.1" max_range="30"/>
  </drone_sim>
</robot>
