"""Linear bounds in floats over many boxes at once: the prover for trained networks."""
