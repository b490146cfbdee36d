"""Sequences: the network must be right at every tick of every input sequence."""
