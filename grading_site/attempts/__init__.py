"""Sittings, answers, autosave and deadlines."""
