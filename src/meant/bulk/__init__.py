"""Predicts over files and folders of any size, in one process or on a Ray cluster."""

LOCAL_RAY = "local"
"""The address of a Ray that is started on this machine for one job."""
