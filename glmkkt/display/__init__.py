"""Text, HTML and plots. Results call this package to show themselves; it computes nothing."""
