"""The Django app: studies, rounds, annotators and their answers."""
