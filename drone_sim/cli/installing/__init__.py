"""Subcommands that complete an installation."""
