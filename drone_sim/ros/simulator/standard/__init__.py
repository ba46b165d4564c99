"""The services of simulation_interfaces, the standard by which ROS 2 tools drive a simulator."""
