"""SQL statements and the rows that they return, one module for each subject."""
