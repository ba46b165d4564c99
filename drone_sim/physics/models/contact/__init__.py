"""Contact with the ground, with obstacles and with other vehicles."""
