"""Users, courses and rosters."""
