<?xml version="1.0"?>
<!-- A 720 g quad for racing, with three-bladed 5.1×4.3 propellers, 2207 motors of 1750 KV and a 6S
     battery of 1300 mAh. It is no single product: the figures are usual for the class, and thrust,
     torque, lag and body drag are estimated from them. Arguments: prefix. -->
<robot name="racer" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="multirotor.xacro"/>
  <xacro:arg name="prefix" default=""/>
  <xacro:multirotor prefix="$(arg prefix)" arm_length="0.113" arm_mass="0.015"
      body_mass="0.292" body_size="0.16 0.05 0.04"
      battery_mass="0.22" battery_size="0.078 0.038 0.04"
      motor_mass="0.033" kv="1750" resistance="0.15" idle_current="1.1"
      propeller_mass="0.004" diameter="${5.1 * 0.0254}" pitch="${4.3 * 0.0254}" blades="3"/>
  <drone_sim version="1">
    <battery capacity_ah="1.3" cells="6" resistance="0.03" idle_power="8"/>
    <drag from_shapes="true"/>
  </drone_sim>
</robot>
