"""Reading a table to its end, through scrolling and paging."""
