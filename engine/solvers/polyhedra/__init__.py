"""The largest value of a program over convex cells, in any dimension."""
