"""Check a finished build against everything that it claims. Nothing here writes inside the project."""
