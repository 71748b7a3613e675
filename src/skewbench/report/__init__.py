"""From tables to sentences, pages and LaTeX."""
