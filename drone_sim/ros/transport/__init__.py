"""Message types, and how messages come and go."""
