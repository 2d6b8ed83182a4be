"""Completeness, and how much rarer larger earthquakes are."""
