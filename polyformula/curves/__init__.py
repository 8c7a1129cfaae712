"""The polynomial workbench: equations, slopes, degrees and subsets."""
