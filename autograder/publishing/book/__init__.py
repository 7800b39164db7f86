"""The book: chapters are executed into stored results, and the site is built from those."""
