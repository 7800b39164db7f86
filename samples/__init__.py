"""Made-up classes, for the demonstration, the benchmark and the tests. Nobody here is real."""
