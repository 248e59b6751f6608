"""Formulas: SQL expressions that people write, checked and turned into a typed tree of our own."""
