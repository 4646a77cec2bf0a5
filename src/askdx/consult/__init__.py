"""One person's interview: their own words, red flags, urgency and reasons."""
