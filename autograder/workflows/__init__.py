"""The steps of grade, settle and check, which join the other packages."""
