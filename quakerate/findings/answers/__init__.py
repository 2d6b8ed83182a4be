"""The answers of the first screen, a file for each question."""
