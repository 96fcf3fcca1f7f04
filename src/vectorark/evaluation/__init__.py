"""The evaluate stage: run every system on every benchmark, and score what each writes."""
