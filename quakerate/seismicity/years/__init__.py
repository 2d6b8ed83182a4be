"""One year beside the others: its rank, and the places that made it busy."""
