"""A spec's names as the names of pages."""


def page(target: str) -> str:
    """README.md compares the targets, and some file systems ignore case."""
    return f"{target}_.md" if target.lower() == "readme" else f"{target}.md"
