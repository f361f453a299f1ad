"""Caifen's site and command line."""
