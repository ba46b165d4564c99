"""The ROS 2 nodes: messages and time, and no physics."""
