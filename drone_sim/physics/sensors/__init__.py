"""Sensor models. Each holds its latest sample until the next is due."""
