"""A module for each library whose classes have quirks. `fitting/quirks.py` finds them."""
