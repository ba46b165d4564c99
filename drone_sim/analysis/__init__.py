"""Trim, performance, polars and linear models."""

from drone_sim.analysis.linear_model import LinearModel, Trim, find_trim, linearize

__all__ = ['LinearModel', 'Trim', 'find_trim', 'linearize']
