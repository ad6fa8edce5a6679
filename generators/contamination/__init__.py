"""Benchmarks that may have leaked into training, their controls, and problems to calibrate on."""
