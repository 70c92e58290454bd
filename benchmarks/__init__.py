"""The figures in docs/benchmarks.md. Run with `tox -e bench`, or `tox -e bench -- SECTION...`."""
