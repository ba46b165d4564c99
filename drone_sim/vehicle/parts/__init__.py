"""The parts of a vehicle, and the elements that describe them."""
