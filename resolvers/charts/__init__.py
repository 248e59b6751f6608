"""Resolvers for charts and dashboards."""
