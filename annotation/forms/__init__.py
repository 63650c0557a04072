"""The forms of the researcher's pages. They parse what was typed; the rules are in the services."""
