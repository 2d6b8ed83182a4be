"""The charts of each section of the page: a module of the section's name, with a function `charts`."""
