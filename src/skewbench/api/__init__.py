"""What users call: init, compare, load, verify, export and predict."""
