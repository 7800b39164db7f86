"""Who is who: rosters, matching people to their work, and groups."""
