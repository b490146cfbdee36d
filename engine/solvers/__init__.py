"""Decision procedures that know nothing of a problem's kind."""
