"""Electric engines and their propellers."""
