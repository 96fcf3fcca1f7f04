"""Paint colourless geometry from the picture that it was predicted from."""
