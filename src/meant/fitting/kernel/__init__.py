"""The head of `fast`: kernel ridge regression plus class centroids."""
