"""Makes every form safe to send twice."""
