"""Boxes, circles and named regions."""
