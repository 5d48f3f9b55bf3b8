"""What `check` tries before a course run."""
