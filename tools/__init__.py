"""Programs for working on vsel: the demo, the benchmarks, and what they share with the tests."""
