"""The grammar, which all languages share. A language leaves out the words of a rule that it lacks."""

from meant.values.rules import amounts, clocks, dates, numbers, ranges

RULES = [*numbers.RULES, *amounts.RULES, *dates.RULES, *clocks.RULES, *ranges.RULES]
