"""The rate over the window, and whether it has changed."""
