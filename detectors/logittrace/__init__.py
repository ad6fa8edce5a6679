"""Detectors of benchmark contamination, after LogitTrace, and the tests on their flags."""
