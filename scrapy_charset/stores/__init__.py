"""Streaming through stored data, so that only its damaged text changes.

Each format cuts its data into jobs. A job shows every suspect string of its part to an `Examiner`,
splices in what that returns, and copies everything else as it stands. A `Tally` runs the jobs, on
one core or several, and sums up what they found.

Nothing is trusted to have worked: a file is compared with its input before it gets its name, and a
row with what it was before it commits. What fails that is `Unverified`, or a refusal.
"""
