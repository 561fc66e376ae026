"""Keeping an index's key-terms current: the change feed, write-back and runs."""
