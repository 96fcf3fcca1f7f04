"""`vectorark retrain`: rebuild, train, compare with the promoted model, and promote."""
