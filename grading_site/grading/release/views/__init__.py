"""The pages of release, results and appeals."""
