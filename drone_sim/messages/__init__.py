"""Filling the standard messages of ROS. They may be those of rclpy, or of a bag library."""
