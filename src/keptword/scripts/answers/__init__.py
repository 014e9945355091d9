"""What an answer means: pure rules over what a person and a model wrote."""
