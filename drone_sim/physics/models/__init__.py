"""One file per model. physics/order.py lists them in the order in which they run."""
