"""Subcommands that fly in real time."""
