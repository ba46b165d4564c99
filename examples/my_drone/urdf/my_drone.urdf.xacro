<?xml version="1.0"?>
<!-- The f450, with a noisy IMU on a link of its own, and markers for motion capture. -->
<robot name="my_drone" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find drone_sim)/urdf/f450.urdf.xacro"/>

  <link name="imu_link"/>
  <joint name="imu_joint" type="fixed">
    <parent link="base_link"/>
    <child link="imu_link"/>
    <origin xyz="0 0 0.01"/>
  </joint>

  <drone_sim version="1">
    <imu link="imu_link" rate="100" gyro_noise="0.005" accel_noise="0.05" accel_bias_stddev="0.05"/>
    <motion_capture link="base_link" rate="100" noise="0.001" orientation_noise="0.003"
                    delay="0.01" dropout="0.05" dropout_time="0.1"/>
  </drone_sim>
</robot>
