"""A property's claim in the form that linear bounds work on."""
