"""Running a spider with the plugin off and on. `comparison.py` is the place to start.

Each run has a process of its own: `process.py` starts it, and in it `isolation.py` sets the crawl
up, `tape.py` records or replays the pages, and `witness.py` notes what comes out in a `ledger.py`.
`judge.py` then compares the ledgers.
"""
