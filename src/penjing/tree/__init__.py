"""The fitted tree: its arrays, schema, conditions, builder, operations, routing and saved file."""
