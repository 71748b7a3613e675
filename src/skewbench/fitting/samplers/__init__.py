"""Running samplers, and those that are our own."""
