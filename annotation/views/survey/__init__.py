"""The annotator's pages. The token in the address is the only credential, so they use no session."""
