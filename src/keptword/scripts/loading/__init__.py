"""Reads script files of every form into one structure, and says what is wrong with them."""
