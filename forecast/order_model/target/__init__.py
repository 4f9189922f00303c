"""What is said of the new place: its menu, mix, channels and price response."""
