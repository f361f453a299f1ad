"""Raw text to normalised characters, words and parses, always with offsets into the original."""
