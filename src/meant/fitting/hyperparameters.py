"""The constants that shape a `fast` model, each with its reason. `benchmarks/ablation.py` varies them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Hyperparameters:
    # The kernel head

    gamma: float = 2.5
    """The RBF kernel is exp(gamma × (cosine − 1)). It falls to near 0 away from the data, so scope does."""
    ridge: float = 0.1
    """Small enough for a training sentence to get its intent, large enough to survive a wrong label."""
    ngram_weights: tuple[float, float] = (0.3, 0.8)
    """The n-grams' share of the kernel. The second suits noisy text, and is taken where it wins clearly."""
    min_ngram_rows: int = 2
    """An n-gram of a single row adds nothing to the encoder, and could spell out a name in that row."""
    overlapping_ngram_weight: float = 1.5
    """Intents that overlap mostly follow single words, and their centroids are too alike to help."""
    centroid_weight: float = 0.45
    """The cosine to a class mean generalises further from a few examples than the kernel does."""
    few_shot_boost: float = 1.4
    """An intent with fewer examples than the median leans more on its centroid."""
    logit_adjustment: float = 0.02
    """A head start for small intents.

    More helps where traffic is even, and harms where it follows the sizes.
    """

    # Augmentation

    nonsense_target: float = 0.3
    """Keyboard mash is learned as out of scope. At 1 it would outweigh a handful of real rows."""
    max_concatenated_rows: int = 2000
    """Joined texts teach a multi-label model new combinations. More cost time and add nothing."""

    overlapping_share: float = 0.4
    """Where this share of the examples has several intents, joining and splitting texts only blur them."""
    slot_value_weight: float = 0.3
    """The sample weight of an example whose slot was given another value."""

    # Self-training on unlabelled texts

    pseudo_label_weight: float = 0.125
    """The sample weight of a pseudo-labelled row: a guess must not overrule an example."""
    pseudo_label_share: float = 0.9
    """With no examples, the texts least like their intent are left out."""
    pseudo_label_reject: float = 0.5
    """With examples, a text is pseudo-labelled only over this quantile of scope: half may be out of scope."""

    # Calibration and thresholds

    logit_scale: float = 14.0
    """The prior of the factor that turns scores into logits. It counts while held-out rows are few."""
    self_trained_logit_scale: float = 9.5
    """Pseudo-labels widen every margin without making the answer surer."""
    size_allowance: float = 0.045
    """Scores rise with the log of an intent's size. This takes the rest of that out of the scope alone."""
    few_shot_allowance: float = 0.7
    """An intent with few examples scores low even when right, so its threshold moves toward the prior."""

    few_and_many_intents: tuple[int, int] = (30, 120)
    """A bot with more intents serves more of its traffic.

    The next three pairs go from the one to the other.
    """
    default_rejects: tuple[float, float] = (0.05, 0.03)
    """The share of in-scope texts to reject where no labelled row is out of scope."""
    out_of_scope_shares: tuple[float, float] = (0.4, 0.15)
    """The share of traffic that the data's out-of-scope examples stand for."""
    in_scope_log_odds: tuple[float, float] = (3.2, 4.5)
    """The prior log odds that a text of median scope is in scope, as fitted on dev splits."""
    in_scope_slope: float = 1.3
    """How those log odds follow the logit of a text's quantile of scope."""

    # Real messages

    sure_confidence: float = 0.95
    """An accepted text with this confidence is not checked for typos or pleasantries, which saves time."""
    story_confidence: float = 0.75
    """The same for stories, which take a pass for each clause."""
    common_word_share: float = 0.3
    """The commonest part of the encoder's vocabulary. Correcting such a word would turn "car" into "card"."""
    real_word_gain: float = 0.1
    """The scope that correcting a real but rare word must add."""
    typical_share: float = 0.3
    """A text over this quantile of scope keeps a greeting's intent, whatever else it says."""
    new_word_share: float = 0.5
    story_gap: float = 0.1
    story_gain: float = 0.05
    """A story has that share of unseen words, lies that far under the best clause, and costs this scope."""
    clause_reject: float = 0.05
    """The quantile of scope over which a clause names an intent."""
    restated_gap: float = 0.3
    """A request outweighs an unwanted thing of its own intent only with this much more scope."""
    polar_share: float = 0.4
    """The share of an intent's examples that must have a word such as "on" for "off" to be its opposite."""
    opposite_cosines: tuple[float, float] = (0.35, 0.6)
    """How near two centroids must be to be opposite states, and opposite actions."""

    # The cascade

    first_stage_ridge: float = 0.15
    first_stage_logit_scale: float = 9.0
    max_lost: float = 0.002
    """Of the texts that the first stage answers, the share that only the full model would get right."""
    max_leaked: float = 0.004
    """The share of unknown intents' texts that the full model would reject and the cascade answers."""
    min_margin: float = 0.35
    min_scope: float = 0.3
    """Floors under the fitted bounds, since new texts differ more than held-out rows of clean data do."""
    prior_margins: tuple[float, float] = (0.4, 0.7)
    """The margin where held-out rows are too few to fit one, and that for a text of a multi-label model."""
    prior_scope_gap: float = 0.15
    """The first stage's scope must then be this far over the threshold, or out-of-scope texts leak."""
    min_settled: float = 0.2
    """A first stage that answers a smaller share of texts costs about what it saves."""
