"""Related senses: RLISTs, their gold standard and coarse-grained WSD."""
