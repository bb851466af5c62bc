"""Word, PowerPoint, Excel and CSV, which the extra `office` turns on."""
