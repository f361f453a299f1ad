"""Groups of like sentences and like answers."""
