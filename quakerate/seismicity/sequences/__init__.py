"""Sequences and swarms that are running: which ones matter, and what to expect of each."""
