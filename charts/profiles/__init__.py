"""What is known about a dataset's values without reading them again."""
