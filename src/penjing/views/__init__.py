"""Show a fitted tree, its scores and its analyses: as text, documents, worked steps, pictures and the report."""
