"""The outputs. They render the findings and decide nothing."""
