"""Pages become Excel workbooks."""
