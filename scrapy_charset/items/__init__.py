"""Working on items of any type without changing the user's objects or classes."""
