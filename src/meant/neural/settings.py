"""The settings of the fine-tuning methods. Nothing here imports torch, so listing methods stays quick."""

from dataclasses import dataclass
from typing import Literal

from meant.core.errors import UsageError

LARGER = "sentence-transformers/all-mpnet-base-v2"
"""What `best` tunes for English."""


def check_ranges(settings: object, **ranges: tuple[float, float]) -> None:
    """A setting that is None is left to the method."""
    for name, (least, most) in ranges.items():
        if (value := getattr(settings, name)) is not None and not least <= value <= most:
            raise UsageError(f"The setting {name} is {value}. Give a number from {least:g} to {most:g}.")


@dataclass(frozen=True)
class TuningSettings:
    epochs: int | None = None
    """None gives small data more epochs than large."""
    learning_rate: float | None = None
    """None follows the encoder's size."""
    batch_size: int = 32
    layers: int | None = None
    """How many of the encoder's layers learn, counted from the top. None is all."""
    max_tokens: int = 128
    """Training reads this much of a text."""

    def __post_init__(self) -> None:
        self._above_zero("epochs", "learning_rate", "batch_size", "layers", "max_tokens")

    def _above_zero(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) == 0:
                raise UsageError(f"The setting {name} is 0. Give a number above 0.")


@dataclass(frozen=True)
class StoppingSettings(TuningSettings):
    patience: int = 3
    """With enough dev rows, training stops after this many epochs without a gain."""


@dataclass(frozen=True)
class LabelEmbeddingSettings(StoppingSettings):
    fusion: Literal["dot", "add", "none"] = "dot"
    transcript_epochs: int = 3
    """Of pre-training on the rows that have `clean`, if any do."""


@dataclass(frozen=True)
class JointSettings(TuningSettings):
    crf: bool = True
    intent_weight: float = 1.0
    """At 0 only slots are learned, and any slot may appear in any text."""
    slot_weight: float = 1.0
    """At 0 only intents are learned, and no slot is given."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.intent_weight:
            self._above_zero("slot_weight")


@dataclass(frozen=True)
class OpenIntentSettings(StoppingSettings):
    batch_size: int = 128
    layers: int | None = 1
    patience: int = 10


@dataclass(frozen=True)
class SnoicSettings(OpenIntentSettings):
    pretrain: bool | None = None
    """The first stage. None leaves it out where intents are very few."""
    relocation: float = 0.3
    """ρ: the share of each known text's target that goes to the open class."""
    soft_weight: float | None = None
    """γ: the soft labels' share of the loss. At 1 there is no mixup. None follows the number of intents."""
    alpha: float = 2.0
    """Two texts are mixed in a proportion drawn from Beta(α, α)."""
    additive_noise: float = 0.4
    multiplicative_noise: float = 0.2
    vary_noise: bool = False
    """Scales each noise by a draw from Beta(2, 5) in every batch, as Noisy Feature Mixup's code does."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._above_zero("alpha", "soft_weight")
        check_ranges(self, soft_weight=(0, 1), relocation=(0, 0.49))


@dataclass(frozen=True)
class BestSettings(TuningSettings):
    noise: float = 0.2
    """The share of words that give way, in training, to one that sounds alike."""
    cascade: bool = True
    """Whether the model of `fast` answers the plain texts, where the tuned encoder is a larger one."""
    blend: float = 0.25
    """How far the tuned weights are moved back to the pretrained ones."""
    early_loss: float = 0.01
    """The accuracy that `early` may cost, as a share."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_ranges(self, noise=(0, 1), blend=(0, 1))
