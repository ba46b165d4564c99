"""From JSBSim's functions and properties to our formulas."""
