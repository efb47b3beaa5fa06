"""From scores to answers, and the steps that refine an answer."""
