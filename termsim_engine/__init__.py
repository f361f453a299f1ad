"""Chinese word, term and sentence similarity, and short-answer grading. No Django, no settings.

Start from `similarity.language.Language`, and pass it to `grader.Grader`, `similarity.explain` or `clustering.lines`.
Nothing is imported here, so that a process that needs only the plain values loads no language library.
"""
