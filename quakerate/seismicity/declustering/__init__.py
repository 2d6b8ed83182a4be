"""Telling mainshocks from their foreshocks and aftershocks."""
