"""A scenario over grids and distributions."""
