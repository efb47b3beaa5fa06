"""The grammar, which all languages share. A language leaves out the words of a rule that it lacks."""

from meant.values.rules import amounts, clocks, dates, numbers, ranges, relative

RULES = [*numbers.RULES, *amounts.RULES, *dates.RULES, *relative.RULES, *clocks.RULES, *ranges.RULES]
