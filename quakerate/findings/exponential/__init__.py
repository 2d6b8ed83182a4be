"""The full treatment of the exponential model."""
