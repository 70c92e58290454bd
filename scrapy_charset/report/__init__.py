"""Reading the files that crawls record: verdicts, and the page that shows them."""
