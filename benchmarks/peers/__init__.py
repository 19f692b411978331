"""What textmill is measured against. Each module runs alone, and prints its figures as JSON."""
