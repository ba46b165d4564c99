"""What moves the vehicles on, among obstacles and each other."""
