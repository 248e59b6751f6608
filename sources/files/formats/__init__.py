"""A reader for each format. All of them give the cells as text."""
