"""Training a model on keyworded documents, and scoring one."""
