"""Flying a vehicle from outside: the pilot, its guidance and its trajectories."""
