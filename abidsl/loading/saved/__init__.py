"""Reading layout JSON back into a module. report/document.py writes it."""
