"""A file for each group of verbs. Each imports its work only when run, so `--help` is quick."""
