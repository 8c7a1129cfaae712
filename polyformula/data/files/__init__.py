"""Reading data files as people save them, into the frame that R would make."""
