"""The interactive HTML report. `page/` holds its template, style sheet and scripts."""
