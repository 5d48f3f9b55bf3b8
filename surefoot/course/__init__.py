"""The course's scoring service and the GAIA dataset."""
