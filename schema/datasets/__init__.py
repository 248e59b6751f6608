"""GraphQL types for datasets and connections."""
