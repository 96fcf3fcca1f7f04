"""Questions about finished builds: where a row came from, what changed, what is sound and what is still needed."""
