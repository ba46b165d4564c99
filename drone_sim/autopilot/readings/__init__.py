"""What a firmware gets beyond its IMU, GNSS receiver, barometer and compass."""
