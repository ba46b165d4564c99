"""Shapes as tables, and the kernel code that finds distances, contacts and rays among them."""
