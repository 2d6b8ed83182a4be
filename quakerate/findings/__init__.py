"""Each analysis of a sample, run once, and the answers and notices drawn from them."""
