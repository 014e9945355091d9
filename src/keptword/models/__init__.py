"""Named model calls: typed input in, typed output out. Only this package talks to models."""
