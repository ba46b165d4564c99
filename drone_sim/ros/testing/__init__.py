"""Flying ROS nodes under pytest."""
