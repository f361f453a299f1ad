"""The question editor, with its checks, trials and previews."""
