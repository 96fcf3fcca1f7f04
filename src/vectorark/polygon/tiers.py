"""How hard a drawing is."""

TIERS = ("easy", "medium", "hard")
