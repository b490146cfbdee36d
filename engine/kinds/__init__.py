"""The check of each kind of problem. Its keys and traits are in `engine.model.terms`."""
