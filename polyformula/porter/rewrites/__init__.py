"""Plain spellings of careful Python, a file for each subject. The trial decides where each holds."""
