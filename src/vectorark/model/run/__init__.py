"""A training run. All but `on_ray` and `board` needs only torch, transformers, pyarrow, Pillow and pydantic."""
