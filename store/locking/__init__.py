"""How writers are kept from overwriting each other."""
