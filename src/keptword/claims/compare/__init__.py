"""Compare: hold each span's outcome to the results that it is paired with, in plain code."""
