"""Releasing scores to students, and their appeals."""
