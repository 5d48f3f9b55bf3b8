"""Model access."""
