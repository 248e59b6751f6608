"""Resolvers for conversations, messages and turns."""
