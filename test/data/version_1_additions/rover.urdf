<?xml version="1.0"?>
<robot name="rover">
  <link name="base_link">
    <inertial>
      <mass value="2"/>
      <inertia ixx="0.05" iyy="0.06" izz="0.1" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
  <drone_sim version="1">
    <earth round="true"/>
    <atmosphere follows_height="true" elevation="500"/>
    <wheel link="base_link" xyz="-0.1 0.2 -0.1" radius="0.04" stiffness="2000" damping="40"/>
    <wheel link="base_link" xyz="-0.1 -0.2 -0.1" radius="0.04" stiffness="2000" damping="40"/>
    <wheel link="base_link" xyz="0.2 0 -0.1" radius="0.04" stiffness="2000" damping="40" type="caster"/>
    <input name="throttle" value="0.5" min="0" max="1" unit="1" meaning="Of the jet"/>
    <lookup name="thrust" rows="0 1" columns="0 10" pages="0 1" values="0 0 8 8  0 0 4 4"/>
    <formula name="push" value="thrust(throttle, air.speed, 0.5)" unit="N"/>
    <formula name="impulse" rate="push" initial="1"/>
    <formula name="steps" next="steps + 1"/>
    <force link="base_link" frame="link" x="push"/>
    <torque link="base_link" y="0.01 * push"/>
    <drive property="wheel.0.brake" value="throttle == 0"/>
    <aerodynamics link="base_link" area="0.01" span="0.1" chord="0.1">
      <term of="drag" value="0.02"/>
    </aerodynamics>
  </drone_sim>
</robot>
