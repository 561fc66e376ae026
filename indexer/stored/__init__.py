"""An index as we see it, and what we keep in it."""
