"""An index's controlled vocabulary, and the subjects that documents are given from it."""
