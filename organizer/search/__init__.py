"""Query parsing, evaluation and ranking."""
