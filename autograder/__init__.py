"""What an instructor runs: intake, sandbox, marking, records and exports."""
