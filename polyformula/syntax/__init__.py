"""R expressions: the tree, its parser and its deparser."""
