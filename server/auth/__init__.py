"""Finds out who sent a request."""
