"""R's number formats and table layout. Knows no model."""
