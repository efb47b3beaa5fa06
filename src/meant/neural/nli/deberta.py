"""DeBERTa's relative attention, rewritten so that it exports to a quick graph.

transformers projects all 512 position vectors in every layer of every call, and scores each token against
all of them. Here they are projected once, and a token meets only the distances that occur in its text.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position


def precompute_positions(network: Any, longest: int) -> None:
    """Changes only what is exported, so that the export is still checked against transformers' own code."""
    config = network.config
    if config.model_type != "deberta-v2" or not getattr(config, "share_att_key", False):
        return
    if not config.relative_attention or set(config.pos_att_type) != {"c2p", "p2c"}:
        return
    encoder = network.base_model.encoder
    with torch.no_grad():
        for layer in encoder.layer:
            attention = layer.attention.self
            attention.disentangled_attention_bias = _bias(attention, encoder.get_rel_embedding(), longest)


def _bias(attention: Any, positions: Tensor, longest: int) -> Callable[..., Tensor]:
    original, span = attention.disentangled_attention_bias, attention.pos_ebd_size
    heads, width = attention.num_attention_heads, attention.attention_head_size
    distances = torch.arange(longest - 1, -longest - 1, -1)
    if attention.position_buckets > 0:
        distances = make_log_bucket_position(
            distances, attention.position_buckets, attention.max_relative_positions
        ).long()
    scale = (3 * width) ** -0.5  # three kinds of score are summed
    keys, queries = (
        (project(positions) * scale, (span + sign * distances).clamp(0, 2 * span - 1))
        for project, sign in ((attention.key_proj, 1), (attention.query_proj, -1))
    )

    def by_distance(states: Tensor, table: Tensor, rows: Tensor) -> Tensor:
        length = states.size(1)
        used = table[rows[longest - length : longest + length]].view(-1, heads, width).permute(1, 2, 0)
        scores = (states.view(-1, heads, length, width) @ used).view(-1, 2 * length * length)
        # Rows one shorter than they were written move each token's own distance, 0, onto the diagonal.
        return scores[:, length - 1 : -1].view(-1, length, 2 * length - 1)[:, :, :length]

    def bias(query: Tensor, key: Tensor, *others: Any) -> Tensor:
        if not torch.onnx.is_in_onnx_export():
            return original(query, key, *others)
        return by_distance(query, *keys) + by_distance(key, *queries).transpose(1, 2)

    return bias
