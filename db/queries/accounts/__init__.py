"""Statements about users, teams, their credentials and what they use."""
