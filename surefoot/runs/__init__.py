"""Lists of tasks, and working through them."""
