"""What a crawl shows of its work: stats, the log and the report files."""
