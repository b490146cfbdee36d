"""Learning rules, constructions and reference answers: what labs and quizzes use."""
