"""The report: one offline page about a build, its model and its scores."""

from pathlib import Path

PAGE = Path("reports/index.html")
