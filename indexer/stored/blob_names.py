"""The starts of the names of a collection's blobs for subjects. Its own name follows."""

SUBJECT_BLOBS = "subjects/"
VOCABULARY = f"{SUBJECT_BLOBS}vocabulary/"
LEARNED = f"{SUBJECT_BLOBS}learned/"
