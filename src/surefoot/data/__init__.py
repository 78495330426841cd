"""Data outside the browser: spreadsheets, notifications, and amounts and dates as people print them."""
