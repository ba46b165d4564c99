"""Subcommands that read flight logs and thrust stands' tables."""
