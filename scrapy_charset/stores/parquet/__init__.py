"""Parquet, through pyarrow. `file.py` reads and writes, and `comparing.py` checks the result."""
