"""Insights, to-dos, and what a person avoids."""
