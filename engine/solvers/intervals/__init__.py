"""Interval arithmetic on programs: in rationals for one box, or in floats for many."""
