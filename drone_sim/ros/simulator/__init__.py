"""The simulator's node."""
