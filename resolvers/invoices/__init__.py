"""Resolvers for invoices and their drafts."""
