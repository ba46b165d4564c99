"""Driving the models in other ways than by the steps of a Simulation."""
