"""The same questions put to each of many files, and the table of their answers."""
