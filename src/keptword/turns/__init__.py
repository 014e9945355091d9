"""A turn: Plan proposes calls, Apply runs them, and Narrate tells what happened."""
