"""The tables of script sessions."""
