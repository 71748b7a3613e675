"""Checking a stored model's indices, which compiled code follows without looking at them."""
