"""Read-only access to the teams' own databases."""
