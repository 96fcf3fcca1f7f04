"""A training run. Without Ray or `board`, it needs only torch, transformers, pyarrow, Pillow and pydantic."""
