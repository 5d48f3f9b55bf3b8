"""SQL over whole tables."""
