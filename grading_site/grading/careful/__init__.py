"""The careful pass: after the first grades, the inference model judges the open answers in the background."""
