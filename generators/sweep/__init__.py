"""The sweep's prompts: contexts that each hold many facts, and a question on every fact."""
