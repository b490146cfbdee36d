"""Keras files: a list of layers in JSON, which is only ever read, and their weights in HDF5."""
