"""The way in: who is admitted, and what each event sets off."""
