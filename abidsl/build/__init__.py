"""One run of the generator: which files to write, the manifest and the writer."""
