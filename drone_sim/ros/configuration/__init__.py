"""What a node is told: its command line, its parameters and the fleet file."""
