"""Gazebo's plugins, as the entries of a <drone_sim> element."""
