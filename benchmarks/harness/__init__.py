"""Real servers and scripted annotators, for the benchmarks and for tests/system."""
