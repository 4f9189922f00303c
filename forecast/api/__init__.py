"""The public functions, and the checking of their arguments."""
