"""The kernel code that plays a scenario's inputs, fires its events and judges its expectations."""
