"""Runs a script round by round, and stores each round."""
