"""`site` configures the web server and workers; `offline` the verbs that need no database."""
