"""From a file to checked XML elements."""
