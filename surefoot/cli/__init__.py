"""The command line. `verbs/` declares the flags, and the other files do the work and print it."""
