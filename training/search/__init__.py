"""Train the word vectors and the weights that search ranks with."""
