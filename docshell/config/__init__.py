"""The config file and the data folder."""
