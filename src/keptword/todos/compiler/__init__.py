"""Turns insights into to-dos. It deals in typed input and output; `drafting` makes the call."""
