"""What comes next, and how well that would have been forecast."""
