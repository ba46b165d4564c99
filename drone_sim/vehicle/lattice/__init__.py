"""What the air does between the wings of a vehicle, worked out once from their shapes."""
