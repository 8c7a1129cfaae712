"""Making, converting, ordering and indexing vectors."""
