"""Refreshing on a schedule: here, until stopped, or on a work pool."""
