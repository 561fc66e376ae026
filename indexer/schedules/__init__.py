"""Runs at set times, each in a process of its own."""
