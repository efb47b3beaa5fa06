"""The settings of the fine-tuning methods. Nothing here imports torch, so listing methods stays quick."""

from dataclasses import dataclass
from typing import Literal

from meant.core.errors import UsageError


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
    patience: int = 3
    """With enough dev rows, training stops after this many epochs without a gain."""

    def __post_init__(self) -> None:
        self._above_zero("epochs", "learning_rate", "batch_size", "layers", "max_tokens", "patience")

    def _above_zero(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) == 0:
                raise UsageError(f"The setting {name} is 0. Give a number above 0.")

    def _at_most(self, name: str, most: float) -> None:
        if (value := getattr(self, name)) is not None and value > most:
            raise UsageError(f"The setting {name} is {value}. Give a number from 0 to {most}.")


@dataclass(frozen=True)
class LabelEmbeddingSettings(TuningSettings):
    fusion: Literal["dot", "add", "none"] = "dot"
    transcript_epochs: int = 3
    """Of pre-training on the rows that have `clean`, if any do."""


@dataclass(frozen=True)
class JointSettings(TuningSettings):
    crf: bool = True
    slot_weight: float = 1.0
    intent_weight: float = 1.0


@dataclass(frozen=True)
class OpenIntentSettings(TuningSettings):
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
    scale: float = 16.0
    margin: float = 0.0
    contrast: float = 0.0
    outliers: float = 0.0
    floor: float = 0.3
    keep: float = 0.0
    blend: float = 0.0
    noise: float = 0.0
    names: bool = True
    anchor_rate: float = 10.0
    slot_weight: float = 1.0
    dropout: float = 0.1
    clean: bool = True
    swaps: int = 0
    blank: float = 0.0
    agree: float = 0.0
    steps: int = 600
    pre: int = 0
