"""ArduPilot in the loop."""
