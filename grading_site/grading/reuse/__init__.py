"""Setting a question again: finding it, and learning from the marks that it had before."""
