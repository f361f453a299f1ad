"""The pages for printing, the Scans tab, and the pictures of handwriting."""
