"""The model call `action_compile`, and all that is said to the model in it."""
