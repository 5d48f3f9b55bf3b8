"""What research can call."""
