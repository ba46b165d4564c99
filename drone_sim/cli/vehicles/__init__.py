"""Subcommands that describe a vehicle or its parts."""
