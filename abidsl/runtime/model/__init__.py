"""What a kernel is: its types, shapes, locations, arguments and launches."""
