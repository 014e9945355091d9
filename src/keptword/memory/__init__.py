"""What is known of a person: events, the profile and insights."""
