"""Showing a cited file, and all the rows behind a number. Nothing of a request is kept."""
