"""The only importer of torch: one backbone, one training loop, and an objective for each paper."""
