"""A document in the light of its collection: its nearest neighbours, and their labels."""
