"""A description's formulas as models, whose code is written for each description."""
