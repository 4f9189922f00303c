"""Results become pages once; the terminal and Excel render those."""
