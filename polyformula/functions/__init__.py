"""R's functions by subject. Each is defined once, with `@r_function`."""
