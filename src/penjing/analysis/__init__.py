"""Facts about a fitted tree as plain data: rules, decision paths, counterfactuals, rivals and importances."""
