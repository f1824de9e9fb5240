"""Our default search: Algorithm 2 from several starts, whose answers are blended."""
