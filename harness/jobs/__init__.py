"""One module per question: each joins search, environments, runs and the store."""
