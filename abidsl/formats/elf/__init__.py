"""ELF files, which hold code objects, cubins, zebins and hosts' code."""
