"""Reading YAML and tables, and writing an output whole or not at all."""
