"""Plain text, Markdown, HTML, EPUB, JSON and XML."""
