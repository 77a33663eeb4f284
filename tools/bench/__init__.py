"""Checks and measurements on the public corpus. docs/results.md has their latest output."""
