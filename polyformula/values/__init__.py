"""R's values with their names: their kinds, coercion, indexing, conversion and print."""
