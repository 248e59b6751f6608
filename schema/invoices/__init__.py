"""GraphQL types for invoices and their drafts."""
