"""The model seam: providers, retries and budgets."""
