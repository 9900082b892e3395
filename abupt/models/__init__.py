"""Networks. Each has two verbs: `encode` a case once, then `decode` any points."""
