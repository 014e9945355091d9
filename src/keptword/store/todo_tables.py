"""The tables of memory, insights and to-dos."""
