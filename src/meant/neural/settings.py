"""The settings of the fine-tuning methods. Nothing here imports torch, so listing methods stays quick."""

from dataclasses import dataclass
from typing import Literal

from meant.core.errors import UsageError

LARGER = "sentence-transformers/all-mpnet-base-v2"
"""What `best` tunes for English."""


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

    def _at_most(self, name: str, most: float) -> None:
        if (value := getattr(self, name)) > most:
            raise UsageError(f"The setting {name} is {value}. Give a number from 0 to {most}.")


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
    slot_weight: float = 1.0


@dataclass(frozen=True)
class OpenIntentSettings(StoppingSettings):
    batch_size: int = 128
    layers: int | None = 1
    patience: int = 10


@dataclass(frozen=True)
class SnoicSettings(OpenIntentSettings):
    pretrain: bool = True
    relocation: float = 0.3
    """ρ: the share of each known text's target that goes to the open class."""
    soft_weight: float = 0.9
    """γ: the soft labels' share of the loss. At 1 there is no mixup."""
    alpha: float = 2.0
    """Two texts are mixed in a proportion drawn from Beta(α, α)."""
    additive_noise: float = 0.4
    multiplicative_noise: float = 0.2
    vary_noise: bool = False
    """Scales each noise by a draw from Beta(2, 5) in every batch, as Noisy Feature Mixup's code does."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._above_zero("alpha", "soft_weight")
        self._at_most("soft_weight", 1)
        self._at_most("relocation", 0.49)


@dataclass(frozen=True)
class BestSettings(TuningSettings):
    noise: float = 0.2
    """The share of words that give way, in training, to one that sounds alike."""
    blend: float = 0.25
    """How far the tuned weights are moved back to the pretrained ones."""
    early_loss: float = 0.01
    """The accuracy that `early` may cost, as a share."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._at_most("noise", 1)
        self._at_most("blend", 1)
