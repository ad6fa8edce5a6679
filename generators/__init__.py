"""What is asked: seeded, pure sample builders and the corpora they draw on."""
