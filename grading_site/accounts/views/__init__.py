"""The pages of accounts, courses and rosters."""
