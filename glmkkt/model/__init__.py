"""What is minimized: the data, the loss, the penalty and the null fit."""
