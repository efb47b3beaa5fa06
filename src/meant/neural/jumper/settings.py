"""What `--set` can change. This module is read without torch."""

from dataclasses import dataclass

from meant.neural.settings import check_ranges

_RANGES = {
    "most_words": (1, 200),
    "widths": (1, 10),
    "filters": (1, 2000),
    "units": (1, 2000),
    "dropout": (0, 0.95),
    "word_dropout": (0, 0.95),
    "epochs": (1, 10_000),
    "batch_size": (1, 10_000),
    "learning_rate": (1e-9, 10),
    "warm_start": (0, 1),
    "rollouts": (2, 256),
    "exploration": (0, 1),
    "discount": (0, 1),
}


@dataclass(frozen=True)
class JumperSettings:
    most_words: int = 12
    """The longest piece."""
    widths: int = 5
    """Filters span 1 to this many tokens."""
    filters: int = 200
    """For each width."""
    units: int = 20
    sharing: bool = True
    """Whether several questions see each other's decisions."""
    dropout: float = 0.5
    word_dropout: float = 0.1
    """The share of tokens blanked in training."""
    noise: float = 0.5
    """Added to word vectors in training, as a multiple of their own size."""
    epochs: int | None = None
    """None gives small data more epochs."""
    batch_size: int = 50
    learning_rate: float = 0.002
    warm_start: float = 0.6
    """The share of epochs that are supervised, before REINFORCE takes over."""
    supervision: float = 0.2
    """The weight of cross-entropy among the values at every step. It says nothing of when to jump."""
    rollouts: int = 16
    exploration: float = 0.0
    """The chance of a uniformly random action."""
    entropy: float = 0.0
    """The weight of a bonus for an undecided policy, which keeps it trying other steps."""
    clip_advantage: bool = False
    waiting_reward: float = 0.0
    """Earned at each step without a jump."""
    discount: float = 0.9
    """Applies to `waiting_reward`."""
    reading_cost: float = 0.05
    """Taken from the reward for reading a whole text, and in proportion for a part."""

    def __post_init__(self) -> None:
        check_ranges(self, **_RANGES)
