"""Tolerances: the network must stay close to a target over a domain."""
