"""The check of a reply against the ledger, and the receipts. Pure, and usable alone."""
