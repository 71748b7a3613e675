"""What a report says: a module for each section or few. report/outline.py puts them in order."""
