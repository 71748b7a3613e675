"""How the blocks of the outline look in each format."""
