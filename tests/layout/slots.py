"""Short ways to state a kernel and its layout in a test."""

import abidsl


def slots(kernel):
    """`offset+size` of each argument that a caller passes."""
    return " ".join(f"{argument.offset}+{argument.size}" for argument in kernel.explicit)


def kinds(kernel):
    return [" ".join(filter(None, (a.kind, a.image, a.access))) for a in kernel.explicit]


def load_text(folder, text, **options):
    path = folder / "module.ll"
    path.write_text(text)
    return abidsl.load(path, **options)
