"""JSBSim's aircraft files, turned into a URDF with formulas."""
