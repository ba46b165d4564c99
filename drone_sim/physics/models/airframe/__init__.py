"""The body, its wings and what it carries."""
