"""From a catalog and a study to the events that every analysis sees."""
