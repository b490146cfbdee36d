"""The types that every other folder shares: networks, problems, expressions and numbers."""
