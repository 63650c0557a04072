"""WordNet's nouns, information content and similarity, on arrays."""
