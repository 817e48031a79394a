"""How scenes and results show themselves. Nothing here loads until something is shown."""
