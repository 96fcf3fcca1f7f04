"""The report: one offline page about a build, its model and its scores."""
