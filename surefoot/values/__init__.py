"""Numbers, dates, units and words: when two are the same, and the form of an answer."""
