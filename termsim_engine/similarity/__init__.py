"""How alike two words, terms or sentences are."""
