"""One module per report section: its analyses and its charts."""
