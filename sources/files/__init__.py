"""Reads files as people save them, and writes each as Parquet.

1. load.py hands the file to a process of its own, worker.py.
2. A reader (delimited, workbook, records or parquet) gives the cells as text; layout.py finds the header.
3. staging.py holds the cells in DuckDB.
4. survey.py finds each column's type, by the rules in cells.py, numbers.py and dates.py.
5. convert.py turns those findings into SQL, with which DuckDB writes the Parquet.
"""
