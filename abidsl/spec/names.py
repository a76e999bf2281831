"""The forms that a spec's names take in code. Each back end escapes the words that it reserves."""


def snake(name: str) -> str:
    return name.replace("-", "_")


def upper(name: str) -> str:
    return snake(name).upper()


def camel(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in snake(name).split("_"))
