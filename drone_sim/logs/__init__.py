"""Flight logs as people have them, brought into SI units and this package's frames."""
