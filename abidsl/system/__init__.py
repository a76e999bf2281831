"""What abidsl asks of the operating system: files, folders and LLVM's process."""
