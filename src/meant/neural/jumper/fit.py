"""From a job to a trained Jumper."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

import numpy as np

from meant.core.arrays import Floats
from meant.core.dataset import Example
from meant.core.progress import log
from meant.core.text import counted
from meant.fitting.encoders import choose_encoder
from meant.fitting.job import Fit, Job
from meant.fitting.validation.held_out import SHARES, HeldOut
from meant.fitting.validation.trial import all_rows, hold_out, is_worth_repeating
from meant.neural.device import best_device, seeded
from meant.neural.fit import nonsense_beside
from meant.neural.jumper.network import TorchNetwork
from meant.neural.jumper.objective import UNLABELLED, JumperObjective, Lesson
from meant.neural.jumper.settings import JumperSettings
from meant.neural.loop import Schedule, train
from meant.runtime.jumper.network import WAIT
from meant.runtime.jumper.predictor import Jumper
from meant.runtime.jumper.words import WordTable
from meant.runtime.predictor import Request
from meant.runtime.text.segments import cut, words

_MAX_PIECES = 512
_STEPS_WANTED = 1500
_EPOCHS = (5, 40)
_ENOUGH_TO_CHOOSE_AN_EPOCH = 100
_ENOUGH_FOR_PATIENCE = 2000
_PRIOR_SCALE = 0.6
_PRIOR_SCOPE = np.interp(SHARES, (0, 0.05, 0.3, 1), (0.0, 0.4, 0.8, 1.0))


def fit_jumper(job: Job, settings: JumperSettings, objective: type[JumperObjective] = JumperObjective) -> Fit:
    encoder = choose_encoder(job)
    questions = _questions(job.data.examples)
    teacher = Teacher(WordTable.of(encoder), job.intents, questions, settings, job.seed, objective)
    trial = hold_out(job)
    again = is_worth_repeating(job, trial)
    if again:
        log.info("Training twice: first without %s, to measure on them.", counted(len(trial.dev), "row"))
    dev = teacher.lessons([*trial.dev, *(example for example in job.dev if not example.intents)])
    choosing = not again and len(dev) >= _ENOUGH_TO_CHOOSE_AN_EPOCH
    learner, curves = teacher.teach(trial.data.examples, dev if choosing else [])
    patience = learner.patience(dev[:: len(dev) // _ENOUGH_FOR_PATIENCE + 1]) if dev else 0.0
    jumper = teacher.export(learner, patience)
    readings = jumper.read([example.text for example in trial.dev], Request())
    held_out = HeldOut(readings.logits, readings.scope(), job.targets(trial.dev))
    if again:
        learner, curves = teacher.teach(all_rows(job).data.examples, [])
        jumper = teacher.export(learner, patience)
    if job.intents:
        jumper.calibration = held_out.calibration(_PRIOR_SCALE)
    decider = held_out.decider(None, _PRIOR_SCOPE if job.intents else None)
    return Fit(jumper, decider, held_out.estimate(job.intents), encoder.name, curves)


@dataclass
class Teacher:
    words: WordTable
    intents: list[str]
    questions: dict[str, list[str]]
    settings: JumperSettings
    seed: int
    objective: type[JumperObjective]

    def teach(
        self, examples: Sequence[Example], dev: Sequence[Lesson]
    ) -> tuple[JumperObjective, dict[str, list[float]]]:
        """With `dev` rows, the epoch that earns most on them is kept."""
        settings = self.settings
        lessons = self.lessons(examples)
        if sum(any(islice(cut(example.text), 1, 2)) for example in examples) < len(examples) / 2:
            lessons += self.lessons(_made_up(examples, self.seed))
        batches = math.ceil(len(lessons) / settings.batch_size)
        epochs = settings.epochs or int(np.clip(_STEPS_WANTED // batches, *_EPOCHS))
        warm_epochs = round(settings.warm_start * epochs)
        with seeded(self.seed):
            pieces = float(np.median([len(lesson.text) for lesson in lessons]))
            network = TorchNetwork(self.words, [len(each) for each in self._values], pieces, settings)
            objective = self.objective(network, lessons, dev, warm_epochs).to(best_device())
            schedule = Schedule(epochs, settings.learning_rate, least_epochs=warm_epochs + 1)
            curves = train(objective, schedule, self.seed)
        return objective, curves

    def export(self, learner: JumperObjective, patience: Floats | float) -> Jumper:
        network = learner.network.export()
        network.policy_bias[:, WAIT] += patience
        return Jumper(network, len(self.intents), self.questions, self.settings.most_words, None)

    @property
    def _values(self) -> list[list[str]]:
        return [*([self.intents] if self.intents else []), *self.questions.values()]

    def lessons(self, examples: Sequence[Example]) -> list[Lesson]:
        actions: list[dict[object, int]] = [
            {value: at for at, value in enumerate([None, *each], WAIT)} for each in self._values
        ]
        tokenize = cache(lambda piece: self.words.tokenize(piece)[0])
        lessons, clipped = [], 0
        for example in examples:
            spans = cut(example.text, most_words=self.settings.most_words)
            text = [tokenize(example.text[start:end]) for start, end in islice(spans, _MAX_PIECES)]
            clipped += any(spans)
            answers: list[object] = [next(iter(example.intents), None)] if self.intents else []
            answers += [(example.labels or {}).get(question, UNLABELLED) for question in self.questions]
            gold = [known.get(answer, UNLABELLED) for known, answer in zip(actions, answers, strict=True)]
            lessons.append(Lesson(text, gold))
        if clipped:
            log.warning(
                "Training reads only the first %d pieces of %s.", _MAX_PIECES, counted(clipped, "text")
            )
        return lessons


def _questions(examples: Sequence[Example]) -> dict[str, list[str]]:
    values: dict[str, set[str | None]] = {}
    for example in examples:
        for question, value in (example.labels or {}).items():
            values.setdefault(question, set()).add(value)
    return {
        question: sorted(each for each in values[question] if each is not None) for question in sorted(values)
    }


def _made_up(examples: Sequence[Example], seed: int) -> list[Example]:
    """One-clause texts never show that waiting can pay, so a model of them would answer "hi," at once.

    These put a stray word or two before each text and a mark after it, and add nonsense with no answer.
    """
    dice = random.Random(seed)
    blank = dict.fromkeys(_questions(examples))
    made = [replace(example, labels=blank) for example in nonsense_beside(examples)]
    for example in examples:
        sources = [dice.choice(examples).text for _ in range(dice.randint(1, 2))]
        stray = " ".join(text[slice(*dice.choice(list(words(text))))] for text in sources)
        opening = dice.choice((f"{stray}, ", f"{stray}. ", f"{stray}! ", ""))
        made.append(replace(example, text=opening + example.text + dice.choice((",", ".", ""))))
    return made
