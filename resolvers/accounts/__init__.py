"""Resolvers for users, teams and signing in."""
