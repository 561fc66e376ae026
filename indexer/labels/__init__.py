"""A collection's labels, and the rules that curate them."""
