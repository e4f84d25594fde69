"""What the readers of Word, HTML and plain text share: blocks, and their way to Markdown."""
