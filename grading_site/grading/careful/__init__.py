"""The careful pass: after the first grades, the inference model, and any language model, judge the open answers."""
