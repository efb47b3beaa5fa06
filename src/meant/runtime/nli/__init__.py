"""Zero-shot classification by entailment."""
