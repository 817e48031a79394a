"""Counts in words."""


def plural(count: int, noun: str, nouns: str | None = None) -> str:
    """Return "1 light" or "1,024 lights". `nouns` is for a plural that takes more than an s."""
    return f"{count:,} {noun if count == 1 else nouns or f'{noun}s'}"
