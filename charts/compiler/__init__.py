"""Turns a query on a dataset into a syntax tree, and writes it as SQL for any kind of source."""
