"""Turn raw columns into typed, encoded ones: infer a schema in training, and apply it to new rows afterwards."""
