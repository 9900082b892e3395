"""When to believe a prediction."""
