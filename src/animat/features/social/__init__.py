"""What creatures learn from each other's deeds and words."""
