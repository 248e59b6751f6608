"""Parses and runs GraphQL operations, and carries them over HTTP."""
