"""A round Earth that turns. Each helper here is also right while the Earth is flat."""
