"""Reading a checkout of Paddle: what it registers and defines. Nothing in it is built, imported or run."""
