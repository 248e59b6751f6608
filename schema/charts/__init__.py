"""GraphQL types for charts and dashboards."""
