"""The database backend of the embedded site."""
