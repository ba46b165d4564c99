"""Materials, from each kind of file that states them."""
