from hypothesis import given, settings
from hypothesis import strategies as st

from meant.core.dataset import Dataset, Example
from meant.core.text import repeat_key
from meant.fitting.job import Job
from meant.fitting.validation.trial import hold_out, is_worth_repeating


def job_of(examples, dev=()):
    data = Dataset(list(examples))
    return Job(data, data.intents, list(dev))


def numbered(count, word="text"):
    return [Example(f"{word} {number}", f"intent {number % 4}") for number in range(count)]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 90), st.booleans(), st.sampled_from([*"abcde", None])), min_size=70))
def test_no_held_row_is_learned_and_no_intent_is_lost(rows):
    job = job_of(Example(f"{'TEXT' if loud else 'text'} {number}", intent) for number, loud, intent in rows)
    trial = hold_out(job)
    learned, held = ({repeat_key(each.text) for each in part} for part in (trial.data.examples, trial.dev))
    assert not learned & held
    assert learned | held == {repeat_key(each.text) for each in job.data.examples}
    assert trial.data.intents == job.intents


def test_small_data_is_learned_twice_and_large_data_once():
    for count, held, again in ((18, 0, False), (500, 100, True), (15_000, 500, False)):
        job = job_of(numbered(count))
        trial = hold_out(job)
        assert (len(trial.dev), is_worth_repeating(job, trial)) == (held, again)


def test_enough_dev_rows_spare_the_training_rows():
    job = job_of(numbered(500), [*numbered(150, "new"), Example("else", None)])
    trial = hold_out(job)
    assert (len(trial.data.examples), trial.dev) == (500, numbered(150, "new"))


def test_the_order_of_rows_changes_nothing():
    assert hold_out(job_of(numbered(60))) == hold_out(job_of(numbered(60)[::-1]))
