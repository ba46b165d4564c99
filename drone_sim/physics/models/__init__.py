"""The models, by subject. physics/order.py lists them in the order in which they run."""
