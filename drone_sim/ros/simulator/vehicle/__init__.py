"""One vehicle of the simulator: its topics, in and out."""
