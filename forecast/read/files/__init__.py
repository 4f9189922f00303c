"""Files, archives, workbooks and data frames become sheets of cells."""
