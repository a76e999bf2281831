"""A kernel's parameters as its source declares them, held against the compiler's slots."""
