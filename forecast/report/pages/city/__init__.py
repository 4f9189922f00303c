"""The pages of a new city's report."""
