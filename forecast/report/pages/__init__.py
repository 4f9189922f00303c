"""Results become pages of text, grids and charts, which know nothing of any format."""
