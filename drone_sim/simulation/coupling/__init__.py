"""Exchanging states and commands with a program outside, in time with it."""
