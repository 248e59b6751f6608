"""GraphQL types for searching, forking, exporting and erasing conversations."""
