"""Model-written sentences about anything, for measuring a network on text that is nobody's data."""

from importlib.resources import files


def ordinary_sentences() -> list[str]:
    return files(__package__).joinpath("sentences.txt").read_text("utf-8").splitlines()
