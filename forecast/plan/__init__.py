"""What will it earn and cost? Draws × months of revenue, costs and cash."""
