"""Questions put to z3, under a limit that counts its steps."""
