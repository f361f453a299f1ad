"""Limits on what a file may hold, set above real use."""

MAX_FILE_BYTES = 20 * 2**20
MAX_ROWS = 200_000
MAX_ANSWER_CHARS = 10_000
