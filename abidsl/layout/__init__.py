"""From a file to its kernels' layouts, and from layouts to tables, pictures and JSON."""
