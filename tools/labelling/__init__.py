"""Model-labelled boxes and masks for the training images."""
