"""Actions, the runtime that runs them, and the ledger that records them."""
