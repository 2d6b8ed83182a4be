"""The temporal ETAS model of aftershocks."""
