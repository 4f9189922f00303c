"""What will it earn and cost? The accounts, what a lender asks, and the budget."""
