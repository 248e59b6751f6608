"""GraphQL types for conversations, messages and turns."""
