"""The engine under grep and rg."""
