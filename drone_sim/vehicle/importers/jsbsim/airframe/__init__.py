"""Mass, sizes, aerodynamics, reactions, gear and the picture."""
