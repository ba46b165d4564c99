"""Betaflight's blackbox logs."""
