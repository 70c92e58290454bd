""".xlsx: the strings are edited in their own XML, and every other byte is copied.

A workbook keeps most strings once, in a shared table, so each is found at its first cell.
"""
