"""Cilin and HowNet, and fetching the language resources."""
