"""SQL databases, through SQLAlchemy. `table.py` reads, and `updates.py` writes and checks.

What differs between engines is in `database.py` and its subclasses.
"""
