"""Complaints in a person's own words. docs/complaints.md tells how a text is read."""

from askdx.consult.parsing.complaint import (
    Complaint,
    ComplaintParser,
    Mention,
    Suggestion,
    parser_for,
)
from askdx.consult.parsing.matcher import MAX_LENGTH, Hit, PhraseMatcher, Reading
from askdx.consult.parsing.stance import Stance

__all__ = [
    "MAX_LENGTH",
    "Complaint",
    "ComplaintParser",
    "Hit",
    "Mention",
    "PhraseMatcher",
    "Reading",
    "Stance",
    "Suggestion",
    "parser_for",
]
