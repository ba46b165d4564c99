"""The flight controller: models that turn setpoints into rotor commands, and guidance."""
