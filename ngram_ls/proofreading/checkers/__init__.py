"""One module for each checker. `registry` lists them."""
