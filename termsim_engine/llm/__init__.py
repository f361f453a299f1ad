"""A language model as a source of evidence: what it is asked, and which of its replies are believed."""
