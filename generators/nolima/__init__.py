"""NoLiMa: retrieval when the question and the needle share no words."""
