"""Rotors, and what drives them."""
