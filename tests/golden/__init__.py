"""What users stored with each release. The files are never regenerated; `v1/` is from dbba19d."""
