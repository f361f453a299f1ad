"""One answer against a rubric or key."""
