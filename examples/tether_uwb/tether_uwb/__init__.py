"""A tether and a UWB ranging sensor for drone_sim."""
