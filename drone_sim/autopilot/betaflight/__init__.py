"""Betaflight in the loop."""
