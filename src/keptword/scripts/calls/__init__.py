"""The model calls of scripts. Each has a prompt file of its own name."""
