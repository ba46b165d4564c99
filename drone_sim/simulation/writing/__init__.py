"""Writing properties, and working out again what depends on them."""
