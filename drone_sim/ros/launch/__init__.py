"""What the launch file starts."""
