"""Reading and checking a scenario file."""
