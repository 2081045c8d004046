"""The one grower, with split selection and the stopping rules. It sees sums and candidates, and never a row."""
