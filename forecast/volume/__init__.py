"""How much will be sold, and when? The model of sales through time."""
