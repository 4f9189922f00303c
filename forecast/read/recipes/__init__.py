"""How a table's columns of money make its net sales: one recipe, and one way to apply it."""
