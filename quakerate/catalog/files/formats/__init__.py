"""Each format's reader finds the columns of a `Table`; `events.py` alone turns those into checked values."""
