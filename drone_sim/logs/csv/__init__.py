"""Flights and measurements as tables of text."""
