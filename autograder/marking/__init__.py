"""From a student's definitions to marks and their reasons."""
