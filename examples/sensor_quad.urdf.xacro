<?xml version="1.0"?>
<!-- The f450 with the sensors that my_estimator.py reads. The GNSS receiver has corrections. -->
<robot name="sensor_quad" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:include filename="$(find drone_sim)/urdf/f450.urdf.xacro"/>
  <drone_sim version="1">
    <imu link="base_link" rate="250" gyro_noise="0.003" gyro_bias_stddev="0.003"
         accel_noise="0.03" accel_bias_stddev="0.03"/>
    <magnetometer link="base_link" rate="50" earth_field="0 2.1e-5 -4.3e-5" noise="2e-7"/>
    <gnss link="base_link" rate="10" home_latitude="47.4" home_longitude="8.5" noise="0.05 0.05 0.1"/>
  </drone_sim>
</robot>
