"""The flight controller's node, and a client for it."""
