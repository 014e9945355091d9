"""To-dos in conversation."""
