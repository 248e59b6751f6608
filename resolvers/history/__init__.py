"""Resolvers for searching, forking, exporting and erasing conversations."""
