"""What will an order bring? The estimate, its range, its bridge and its held-out test."""
