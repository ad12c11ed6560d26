"""Small programs as users write them. Only workers import these modules, whose cases are in the files beside them."""
