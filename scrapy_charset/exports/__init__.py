"""Streaming through exported files, so that only their damaged text changes.

Each format is a function from blocks of text to blocks of text. It shows every suspect string
to a `Visitor`, splices in what that returns, and copies everything else as it stands.
"""
