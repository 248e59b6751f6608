"""Resolvers for datasets and connections."""
