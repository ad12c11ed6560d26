"""Plain types and file formats. Every other package may use these, and they use no other."""
