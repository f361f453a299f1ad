"""One gradebook for each course: its columns, their weighted categories, and the term totals."""
