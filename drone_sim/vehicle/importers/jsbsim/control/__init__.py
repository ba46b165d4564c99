"""The control system, and the surfaces that it moves."""
