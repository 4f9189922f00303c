"""What will an order bring and cost? The source, then guesses, then its own sales."""
