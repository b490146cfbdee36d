"""Text into expressions, weighted sums and equations, and back."""
