"""GraphQL types for users, teams and signing in."""
