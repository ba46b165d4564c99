"""What a node is told: its parameters and the fleet file."""
