"""What she does while the person is away."""
