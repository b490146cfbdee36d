"""Regions: the network must be on inside a set and off outside it."""
