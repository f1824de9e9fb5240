"""What a column of text holds: numbers, with their signs and units, or words."""
