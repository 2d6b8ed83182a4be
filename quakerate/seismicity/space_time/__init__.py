"""The space-time model of earthquakes. `model.py` defines it."""
