"""What an answer means: metrics and sequential verdicts."""
