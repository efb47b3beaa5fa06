"""Plain fine-tuning: z = W t + b on the text's vector t, under cross-entropy."""

from torch import Tensor, nn

from meant.fitting.job import Job
from meant.neural.backbone import DROPOUT, Backbone
from meant.neural.settings import TuningSettings
from meant.neural.tuning import Classifying, to_dense
from meant.runtime.classifying.heads import Head
from meant.runtime.classifying.networks import DenseHead


class Linear(Classifying):
    def __init__(self, backbone: Backbone, job: Job, settings: TuningSettings) -> None:
        super().__init__(backbone, job, settings)
        self.dropout = nn.Dropout(DROPOUT)
        self.output = nn.Linear(backbone.width, self.intent_count + 1)

    def logits(self, vectors: Tensor) -> Tensor:
        return self.output(self.dropout(vectors))

    def head(self) -> Head:
        return DenseHead(to_dense(self.output))
