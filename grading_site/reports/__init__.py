"""Agreement, paper analysis and exports. Read-only."""
