"""Reads files as people save them, and writes each as Parquet.

1. load.py hands the file to a process of its own, worker.py.
2. A reader in formats/ gives the cells as text, and layout/ finds the header and the rows of data.
3. staging.py holds the cells in DuckDB.
4. survey.py finds each column's type, by the rules in cells.py, numbers.py and dates.py.
5. convert.py takes out totals, applies the options, and has DuckDB write the Parquet with SQL from columns.py.

Whatever a step skips, guesses or sets aside, it reports through notes.py.
"""
