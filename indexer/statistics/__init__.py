"""What is counted of a collection or imported, and the extractors that use it."""
