"""The API by subject. Each endpoint fetches through `access` and writes through an action, as the pages do."""
