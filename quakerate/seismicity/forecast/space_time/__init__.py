"""Forecasts from the space-time model. Start at `forecaster.py`."""
