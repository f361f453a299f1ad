"""Editing a question's rubric or key, and trying it out before it is saved."""
