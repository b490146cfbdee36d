"""What a student is told beyond the verdict."""
