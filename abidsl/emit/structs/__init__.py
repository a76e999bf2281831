"""Structs before any language spells them, made from a kernel's shapes or from a spec's records."""
