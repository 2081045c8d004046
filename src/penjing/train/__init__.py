"""The fit pipeline and its learners: from rows and options to a finished tree, on any engine."""
