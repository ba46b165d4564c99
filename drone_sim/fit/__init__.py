"""A vehicle's constants, from thrust stands and from flights."""
