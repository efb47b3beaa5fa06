"""Model-written sentences about anything, for measuring a network on text that is nobody's data."""

from importlib.resources import files


def ordinary_sentences() -> list[str]:
    return _lines("sentences.txt")


def calibration_sentences() -> list[str]:
    """Further sentences, in many languages, which widen the ranges that int8 scales are set by."""
    return _lines("calibration.txt")


def _lines(name: str) -> list[str]:
    return files(__package__).joinpath(name).read_text("utf-8").splitlines()
