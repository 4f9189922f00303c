"""Tables of sales become one log of orders."""
