"""The hash-chained ledger and its numbered folders."""
