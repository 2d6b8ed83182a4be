"""Reading and merging catalog files."""
