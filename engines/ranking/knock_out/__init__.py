"""Our default policy: Algorithm 3 in rounds, each of which holds the earlier winners fixed."""
