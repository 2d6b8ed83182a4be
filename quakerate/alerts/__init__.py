"""Alerts: what a refresh saw, what of it is news, and telling that to a feed and to addresses."""
