"""The parts of a mesh, from each kind of file."""
