"""The phrases that the built-in assistant recognises."""
