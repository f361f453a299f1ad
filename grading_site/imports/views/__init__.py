"""The pages that take, preview and give files."""
