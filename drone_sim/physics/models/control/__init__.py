"""The built-in flight controller, as models that turn setpoints into rotor commands."""
