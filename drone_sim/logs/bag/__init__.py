"""Flights as ROS 2 bags. None of it needs ROS."""
