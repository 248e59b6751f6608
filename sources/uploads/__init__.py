"""Uploaded datasets: Parquet files that PostgreSQL keeps and DuckDB queries."""
