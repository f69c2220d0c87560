"""A workspace's settings, word lists, document discovery and caches."""
