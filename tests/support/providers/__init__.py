"""Model providers on loopback. Each protocol refuses what its provider's docs say it refuses."""
