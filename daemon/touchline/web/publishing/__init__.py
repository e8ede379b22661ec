"""A league as files: a static site for everybody, and a report for each bot's author."""

from .author_reports import write_author_reports
from .static_site import publish

__all__ = ["publish", "write_author_reports"]
