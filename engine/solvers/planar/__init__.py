"""Exact cell decomposition of the plane."""
