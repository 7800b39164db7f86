"""From an LMS download and a roster to submitted/, with everyone accounted for."""
