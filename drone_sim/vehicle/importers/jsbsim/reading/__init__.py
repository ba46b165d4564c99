"""Finding the files, and reading their elements, units and tables."""
