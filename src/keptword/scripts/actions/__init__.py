"""The kinds of step that a script can take."""
