"""Other simulators' descriptions. Each is rewritten as URDF with a <drone_sim> element."""
