"""The fitted tree: its arrays, schema, conditions, routing and file format."""
