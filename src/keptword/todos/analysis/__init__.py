"""Learns from closed items: rates, trends, calibration, and what a person avoids."""
