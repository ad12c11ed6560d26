"""The cases that ship with pirmatrix: each API's sample calls, and all that is derived from them."""
