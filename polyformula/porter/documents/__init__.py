"""R Markdown and Quarto: which code runs, and in what order."""
