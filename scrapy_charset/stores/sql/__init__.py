"""SQL databases, through SQLAlchemy. `table.py` reads, and `updates.py` writes."""
