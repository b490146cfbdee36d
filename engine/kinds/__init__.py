"""Each kind of problem: its keys, its traits and its check."""
