"""The REST layer over the same actions and access rules as the pages."""
