"""Results become pages of text and grids once; the terminal and Excel render those."""
