"""PX4 in the loop."""
