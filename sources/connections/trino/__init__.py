"""Connections to Trino, and through it to the warehouses that it reads."""
