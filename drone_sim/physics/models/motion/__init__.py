"""From forces to motion."""
