"""What every other layer talks about: catalogs, cases and transcripts. No I/O."""
