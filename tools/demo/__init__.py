"""./dev demo: the whole job, on generated queries."""
