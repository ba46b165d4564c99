"""The air through which a vehicle flies."""
