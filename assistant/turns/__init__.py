"""Runs a turn: the assistant's work on one reply, from start to end."""
