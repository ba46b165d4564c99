"""Filling a batch's tiles, and running its models over them."""
