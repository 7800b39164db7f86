"""Proving the checks: right answers pass, and wrong ones fail and are named."""
