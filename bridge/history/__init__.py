"""What steps changed, kept so that it can be taken back."""
