"""What is stored: versions, locks, pruning, and the formats with their migrations."""
