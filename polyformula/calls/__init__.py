"""How every R function is called: its arguments are matched, converted and checked."""
