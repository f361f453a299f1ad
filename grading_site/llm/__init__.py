"""The school's language model: the connection to it, each exam's consent, and the queue of requests."""
