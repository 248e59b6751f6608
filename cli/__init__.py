"""The `chartside` command, and the work that only it does."""
