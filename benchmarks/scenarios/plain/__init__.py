"""The six jobs in plain Playwright, by an author who has read `jobs.BRIEFING`."""
