"""Chart specs, and how they become SQL and drawings."""
