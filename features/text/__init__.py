"""Step 1: from a document's text to its structure and words."""
