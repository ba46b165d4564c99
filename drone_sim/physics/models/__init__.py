"""One file per model. simulation/order.py lists them in the order in which they run."""
