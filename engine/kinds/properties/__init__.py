"""Properties: a claim about inputs and outputs must hold over a domain."""
