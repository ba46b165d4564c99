"""Speaking MAVLink to a firmware: its status, its parameters and its mission."""
