"""The drone-sim command: one file per subcommand."""
