"""Sheets become tables whose columns have roles."""
