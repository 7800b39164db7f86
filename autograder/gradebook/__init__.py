"""All stored state. No other package opens the gradebook or writes under .autograder/."""
