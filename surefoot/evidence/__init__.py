"""Sources, lines, grounding and the answer's format."""
