"""The rows that each dataset adds."""
