"""The formulas of a description: what they are, and reading them."""
