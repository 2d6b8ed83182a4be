"""Whether the gaps are exponential, and which other law describes them."""
