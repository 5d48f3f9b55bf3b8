"""Pages, sections, tables and lines: how they are ranked, and what a prompt shows of them."""
