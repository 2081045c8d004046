"""Read files and frames into raw columns. Deciding what kind each column is belongs to `penjing.tables`."""
