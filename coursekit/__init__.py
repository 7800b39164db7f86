"""What a student runs: data loaders, plots and the in-notebook check."""
