"""Subcommands that fly scenarios, and open their results."""
