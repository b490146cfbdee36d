"""Exact reasoning over finitely many inputs: truth tables, labelled points and sequences."""
