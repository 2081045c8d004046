"""Tree in, smaller tree out."""
