"""Which jobs there are, and what they ask for."""
