"""The one judge of whether text reads as a person wrote it. Pure. Start at `model.py`."""
