"""Plain spellings of careful Python, by subject. The trial decides where each holds."""
