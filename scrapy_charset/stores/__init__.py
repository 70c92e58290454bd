"""Streaming through stored data, so that only its damaged text changes.

Each format cuts its data into jobs. A job shows every suspect string of its part to an `Examiner`,
splices in what that returns, and copies everything else as it stands. A `Tally` runs the jobs, on
one core or several, and sums up what they found.
"""
