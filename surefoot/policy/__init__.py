"""The controller that picks each operation."""
