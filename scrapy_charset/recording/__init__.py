"""What a crawl notes: stats, log lines, and the changes and report files."""
