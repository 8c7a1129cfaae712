"""What a document calls on: knitr's tables, images and inline values."""
