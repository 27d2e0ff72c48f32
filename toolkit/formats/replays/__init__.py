"""Records in every format that the toolkit reads. Each format has a file, and a line in `table`."""
