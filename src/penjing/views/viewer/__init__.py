"""The interactive drawing of a tree, which the report and the workbench share."""
