"""The work that nobody asks for: mornings, recovery and budget alerts. All of it is safe to do twice."""
